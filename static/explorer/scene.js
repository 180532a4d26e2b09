// How each node and edge looks. The canvas and the SVG export both draw from this.

import { h } from "../editor/dom.js";
import { ROOMY, fanOut, layOut } from "./layout.js";
import { degreesOf, papersOf } from "./network.js";

// In a crowd, this many of the best connected keep a name that can be read from afar.
const LANDMARKS = 12;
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

export async function sceneOf(network, edges, settings, options) {
  const degrees = degreesOf(edges);
  const family = network.family(settings.node);
  const centre = [...family].filter((id) => degrees.has(id));
  const fanned = centre.length && degrees.size <= ROOMY;
  const positions = fanned ? fanOut(centre, [...degrees.keys()].filter((id) => !family.has(id))) : await layOut(degrees, edges, options);
  if (!positions) return null;
  const crowded = positions.size > ROOMY;
  const scale = crowded ? Math.sqrt(positions.size) / 10 : 1;
  const nodes = [...positions].map(([id, { side = 0, ...position }], rank) => ({
    id,
    position,
    // Its name stands to its left (-1), under it (0) or to its right (1).
    side,
    name: network.nameOf(id),
    size: Math.min(34, 8 + 3 * Math.sqrt(degrees.get(id))),
    font: crowded && rank < LANDMARKS ? Math.round(20 * scale) : 13,
    chosen: family.has(id),
  }));
  const pairOf = (edge) => [edge.head, edge.tail].sort().join();
  const pairs = Map.groupBy(edges, pairOf);
  const lines = edges.map((edge) => {
    const parallel = pairs.get(pairOf(edge));
    return {
      id: edge.id,
      source: edge.head,
      target: edge.tail,
      label: edge.label,
      directed: network.labels.get(edge.label).directed,
      dashed: settings.evidence === "predicted" || !edge.curated,
      width: Math.min(8, 0.5 + 1.2 * Math.sqrt(papersOf(edge, settings.evidence))),
      // How far it bows out, to clear the other edges between the same two nodes.
      bend: (parallel.indexOf(edge) - (parallel.length - 1) / 2) * 24 * (edge.head < edge.tail ? 1 : -1),
    };
  });
  return { nodes, lines, crowded };
}
