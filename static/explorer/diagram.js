// Builds the diagram: each node's and edge's position and style. The screen and the SVG export both draw from it.

import { h } from "../common/dom.js";
import { degreesOf } from "./knowledge-graph.js";
import { LARGE_GRAPH, bendAround, causeEffectLayout, forceLayout, pathLayout, radialLayout, stretchToAspect } from "./layout.js";

// In a large graph, this many of the best connected nodes get a name that can be read when zoomed out.
const LANDMARKS = 12;
export const FONT_SIZE = 13;
export const FONT = "system-ui, sans-serif";

/** The page's colours, in its present scheme or in the one given. */
export function palette(scheme = "") {
  const coloursOf = (hue) => {
    const swatch = document.body.appendChild(h(`span.swatch.${hue}`, { hidden: true }));
    swatch.style.colorScheme = scheme;
    const { color, backgroundColor, borderTopColor, outlineColor } = getComputedStyle(swatch);
    swatch.remove();
    return { ink: color, card: backgroundColor, soft: borderTopColor, accent: outlineColor };
  };
  const inks = new Map();
  return { ...coloursOf(""), of: (hue) => inks.get(hue) ?? inks.set(hue, coloursOf(hue).ink).get(hue) };
}

/** A large font size for the best connected nodes (the first in `positions`), skipping those whose names would overlap. */
function landmarksOf(positions) {
  const ys = [...positions.values()].map(({ y }) => y);
  const font = Math.round((Math.max(...ys) - Math.min(...ys)) / 36);
  const chosen = [];
  for (const [id, { x, y }] of [...positions].slice(0, 5 * LANDMARKS)) {
    if (chosen.every((other) => Math.abs(other.x - x) > 8 * font || Math.abs(other.y - y) > 3 * font)) chosen.push({ id, x, y });
  }
  return new Map(chosen.slice(0, LANDMARKS).map(({ id }) => [id, Math.max(font, FONT_SIZE)]));
}

async function positionsOf(graph, { edges, paths }, degrees, focusIds, options) {
  if (paths) return pathLayout(paths);
  const centre = [...focusIds].filter((id) => degrees.has(id));
  if (!centre.length || degrees.size > LARGE_GRAPH) {
    const positions = await forceLayout(degrees, edges, options);
    return graph.causal ? stretchToAspect(positions, options.aspect) : positions;
  }
  const others = [...degrees.keys()].filter((id) => !focusIds.has(id));
  if (!graph.causal) return radialLayout(centre, others);
  // A neighbour that is both a cause and an effect is placed by its better supported edge.
  const leads = (id) => edges.find((edge) => edge.head === id || edge.tail === id).head === id;
  return causeEffectLayout(
    centre[0],
    others.filter(leads),
    others.filter((id) => !leads(id)),
  );
}

/** `visible` is from KnowledgeGraph.visible. Its `nodes` are drawn even if none of its edges reaches them. */
export async function buildDiagram(graph, visible, settings, options) {
  const { edges } = visible;
  const degrees = new Map([...[...(visible.nodes ?? [])].map((id) => [id, 0]), ...degreesOf(edges)]);
  const focusIds = graph.focusIds(settings.node);
  const positions = await positionsOf(graph, visible, degrees, focusIds, options);
  if (!positions) return null;
  const large = positions.size > LARGE_GRAPH;
  const landmarks = large ? landmarksOf(positions) : new Map();
  const nodes = [...positions].map(([id, { side = 0, room = 150, ...position }]) => ({
    id,
    position,
    // The name is to the left of the node (-1), under it (0) or to its right (1).
    side,
    // How wide a name at its side may be.
    room,
    name: graph.nameOf(id),
    size: graph.sizeOf(id, degrees.get(id)),
    font: landmarks.get(id) ?? FONT_SIZE,
    chosen: focusIds.has(id) || Boolean(visible.paths && id === settings.to),
  }));
  const pairOf = (edge) => [edge.head, edge.tail].sort().join();
  const pairs = Map.groupBy(edges, pairOf);
  const lines = edges.map((edge) => {
    const parallel = pairs.get(pairOf(edge));
    const { directed, hue } = graph.labelOf(edge);
    const { papers, ...stroke } = graph.strokeOf(edge, settings);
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
      // The curve's offset, to clear the other edges between the same two nodes.
      bend: (parallel.indexOf(edge) - (parallel.length - 1) / 2) * 18 * (edge.head < edge.tail ? 1 : -1),
    };
  });
  // Route lines around other nodes. The layouts around one chosen node do not need this.
  if (graph.causal && !large && (visible.paths || !focusIds.size)) {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    for (const line of lines) line.bend = bendAround(byId.get(line.source), byId.get(line.target), nodes, line.bend);
    // A name under its node would hide the lines and arrows that come from below.
    for (const node of nodes) {
      const others = lines.flatMap(({ source, target }) => (source === node.id ? [target] : target === node.id ? [source] : []));
      node.above = 2 * others.filter((id) => byId.get(id).position.y > node.position.y).length > others.length;
    }
  }
  return { nodes, lines, large };
}
