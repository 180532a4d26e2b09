// How each node and edge looks. The canvas and the SVG export both draw from this.

import { h } from "../common/dom.js";
import { ROOMY, bendAround, fanOut, flowThrough, inColumns, layOut, widened } from "./layout.js";
import { degreesOf } from "./knowledge-graph.js";

// In a crowd, this many of the best connected keep a name that can be read from afar.
const LANDMARKS = 12;
export const FONT_SIZE = 13;
export const FONT = "system-ui, sans-serif";

/** The page's colours, in its present scheme or in the one given. */
export function palette(scheme = "") {
  const read = (hue) => {
    const swatch = document.body.appendChild(h(`span.swatch.${hue}`, { hidden: true }));
    swatch.style.colorScheme = scheme;
    const { color, backgroundColor, borderTopColor, outlineColor } = getComputedStyle(swatch);
    swatch.remove();
    return { ink: color, card: backgroundColor, soft: borderTopColor, accent: outlineColor };
  };
  const inks = new Map();
  return { ...read(""), of: (hue) => inks.get(hue) ?? inks.set(hue, read(hue).ink).get(hue) };
}

/** The large type for the best connected nodes, which come first, as far as their names keep clear of each other. */
function landmarksOf(positions) {
  const ys = [...positions.values()].map(({ y }) => y);
  const font = Math.round((Math.max(...ys) - Math.min(...ys)) / 36);
  const chosen = [];
  for (const [id, { x, y }] of [...positions].slice(0, 5 * LANDMARKS)) {
    if (chosen.every((other) => Math.abs(other.x - x) > 8 * font || Math.abs(other.y - y) > 3 * font)) chosen.push({ id, x, y });
  }
  return new Map(chosen.slice(0, LANDMARKS).map(({ id }) => [id, Math.max(font, FONT_SIZE)]));
}

async function placesOf(network, { edges, paths }, degrees, family, options) {
  if (paths) return inColumns(paths);
  const centre = [...family].filter((id) => degrees.has(id));
  if (!centre.length || degrees.size > ROOMY) {
    const positions = await layOut(degrees, edges, options);
    return network.causal ? widened(positions, options.aspect) : positions;
  }
  const others = [...degrees.keys()].filter((id) => !family.has(id));
  if (!network.causal) return fanOut(centre, others);
  // One that is both goes by its better supported edge.
  const leads = (id) => edges.find((edge) => edge.head === id || edge.tail === id).head === id;
  return flowThrough(centre[0], others.filter(leads), others.filter((id) => !leads(id)));
}

/** `drawn` is from Network.drawn. Its `nodes` are drawn even if none of its edges reaches them. */
export async function sceneOf(network, drawn, settings, options) {
  const { edges } = drawn;
  const degrees = new Map([...[...(drawn.nodes ?? [])].map((id) => [id, 0]), ...degreesOf(edges)]);
  const family = network.family(settings.node);
  const positions = await placesOf(network, drawn, degrees, family, options);
  if (!positions) return null;
  const crowded = positions.size > ROOMY;
  const landmarks = crowded ? landmarksOf(positions) : new Map();
  const nodes = [...positions].map(([id, { side = 0, room = 150, ...position }]) => ({
    id,
    position,
    // Its name stands to its left (-1), under it (0) or to its right (1).
    side,
    // How wide a name at its side may be.
    room,
    name: network.nameOf(id),
    size: network.sizeOf(id, degrees.get(id)),
    font: landmarks.get(id) ?? FONT_SIZE,
    chosen: family.has(id) || Boolean(drawn.paths && id === settings.to),
  }));
  const pairOf = (edge) => [edge.head, edge.tail].sort().join();
  const pairs = Map.groupBy(edges, pairOf);
  const lines = edges.map((edge) => {
    const parallel = pairs.get(pairOf(edge));
    const { directed, hue } = network.labelOf(edge);
    const { papers, ...stroke } = network.strokeOf(edge, settings);
    return {
      id: edge.id,
      source: edge.head,
      target: edge.tail,
      label: edge.label,
      reads: edge.label,
      directed,
      hue,
      ...stroke,
      width: Math.min(8, 0.5 + 1.2 * Math.sqrt(Math.max(1, papers))),
      // How far it bows out, to clear the other edges between the same two nodes.
      bend: (parallel.indexOf(edge) - (parallel.length - 1) / 2) * 18 * (edge.head < edge.tail ? 1 : -1),
    };
  });
  // The lines of a fan meet no node.
  if (network.causal && !crowded && (drawn.paths || !family.size)) {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    for (const line of lines) line.bend = bendAround(byId.get(line.source), byId.get(line.target), nodes, line.bend);
    // A name under its node would hide the lines and arrows that come from below.
    for (const node of nodes) {
      const others = lines.flatMap(({ source, target }) => (source === node.id ? [target] : target === node.id ? [source] : []));
      node.above = 2 * others.filter((id) => byId.get(id).position.y > node.position.y).length > others.length;
    }
  }
  return { nodes, lines, crowded };
}
