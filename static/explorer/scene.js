// How each node and edge looks. The canvas and the SVG export both draw from this.

import { h } from "../editor/dom.js";
import { ROOMY, fanOut, layOut } from "./layout.js";
import { degreesOf } from "./network.js";

// In a crowd, this many of the best connected keep a name that can be read from afar.
const LANDMARKS = 12;
export const FONT_SIZE = 13;
export const FONT = "system-ui, sans-serif";

/** The page's colours, in its present scheme or in the one given. */
export function palette(labels, scheme = "") {
  const read = (hue) => {
    const swatch = document.body.appendChild(h(`span.swatch.${hue}`, { hidden: true }));
    swatch.style.colorScheme = scheme;
    const { color, backgroundColor, borderTopColor, outlineColor } = getComputedStyle(swatch);
    swatch.remove();
    return { ink: color, card: backgroundColor, soft: borderTopColor, accent: outlineColor };
  };
  return { ...read(""), labels: new Map([...labels.values()].map((label) => [label.name, read(label.hue).ink])) };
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

export async function sceneOf(network, edges, settings, options) {
  const degrees = degreesOf(edges);
  const family = network.family(settings.node);
  const centre = [...family].filter((id) => degrees.has(id));
  const fanned = centre.length && degrees.size <= ROOMY;
  const positions = fanned ? fanOut(centre, [...degrees.keys()].filter((id) => !family.has(id))) : await layOut(degrees, edges, options);
  if (!positions) return null;
  const crowded = positions.size > ROOMY;
  const landmarks = crowded ? landmarksOf(positions) : new Map();
  const nodes = [...positions].map(([id, { side = 0, ...position }]) => ({
    id,
    position,
    // Its name stands to its left (-1), under it (0) or to its right (1).
    side,
    name: network.nameOf(id),
    size: Math.min(34, 8 + 3 * Math.sqrt(degrees.get(id))),
    font: landmarks.get(id) ?? FONT_SIZE,
    chosen: family.has(id),
  }));
  const pairOf = (edge) => [edge.head, edge.tail].sort().join();
  const pairs = Map.groupBy(edges, pairOf);
  const lines = edges.map((edge) => {
    const parallel = pairs.get(pairOf(edge));
    // A solid line is never thickened by predictions.
    const kind = settings.evidence === "predicted" || !edge.curated ? "predicted" : "curated";
    return {
      id: edge.id,
      source: edge.head,
      target: edge.tail,
      label: edge.label,
      directed: network.labels.get(edge.label).directed,
      dashed: kind === "predicted",
      width: Math.min(8, 0.5 + 1.2 * Math.sqrt(edge[kind].papers)),
      // How far it bows out, to clear the other edges between the same two nodes.
      bend: (parallel.indexOf(edge) - (parallel.length - 1) / 2) * 18 * (edge.head < edge.tail ? 1 : -1),
    };
  });
  return { nodes, lines, crowded };
}
