// Node positions. Every layout is deterministic, so one graph always gets the same picture.

const SLICE_MS = 12;
const ROW_HEIGHT = 30;
const LINE_HEIGHT = 20;
// Any narrower, and the name under the centre covers the labels of the lowest lines.
const MIN_RADIUS = 230;
// A graph with more nodes than this is "large": its layout leaves no room for names.
export const LARGE_GRAPH = 200;

/** A node's neighbours on two arcs, a row each, so that no line runs through a node and no two names meet. */
export function radialLayout(centre, neighbours) {
  const rows = Math.ceil(neighbours.length / 2);
  const height = Math.max(rows * ROW_HEIGHT, 120);
  const places = neighbours.map((id, rank) => {
    const side = rank % 2 ? -1 : 1;
    const y = ((Math.floor(rank / 2) + 0.5) / rows - 0.5) * height;
    return [id, { x: side * Math.max(MIN_RADIUS, height / 3) * Math.sqrt(1 - (y / (0.56 * height)) ** 2), y, side }];
  });
  return new Map([...centre.map((id, at) => [id, { x: 0, y: (at - (centre.length - 1) / 2) * 3 * ROW_HEIGHT }]), ...places]);
}

/** Like radialLayout, with the causes on the left and the effects on the right. A side may be long, so names take one line. */
export function causeEffectLayout(centre, before, after) {
  const height = Math.max(Math.max(before.length, after.length) * LINE_HEIGHT, 120);
  const arc = (ids, side) =>
    ids.map((id, rank) => {
      const y = (rank - (ids.length - 1) / 2) * LINE_HEIGHT;
      return [id, { x: side * Math.max(180, height / 3) * Math.sqrt(1 - (y / (0.7 * height)) ** 2), y, side, room: 320 }];
    });
  return new Map([[centre, { x: 0, y: 0 }], ...arc(before, -1), ...arc(after, 1)]);
}

/** Paths from left to right. A node stands in the column of the latest step that reaches it. */
export function pathLayout(paths) {
  if (!paths.length) return new Map();
  const last = paths.at(-1).length;
  const steps = new Map([[paths[0][0].head, 0]]);
  for (const path of paths) path.forEach(({ tail }, at) => steps.set(tail, Math.max(at + 1, steps.get(tail) ?? 0)));
  const columns = Map.groupBy(steps.keys(), (id) => steps.get(id));
  const width = Math.max(170, ...[...columns.values()].map((ids) => (ids.length * 3 * ROW_HEIGHT) / last));
  const place = (step, ids, rank) => ({ x: step * width, y: (rank - (ids.length - 1) / 2) * 2 * ROW_HEIGHT });
  return new Map([...columns].flatMap(([step, ids]) => ids.map((id, rank) => [id, place(step, ids, rank)])));
}

/** The least bend, from `bend` on, at which a line clears every other node. One that ran through a node would look like a chain. */
export function bendAround(from, to, nodes, bend) {
  const [dx, dy] = [to.position.x - from.position.x, to.position.y - from.position.y];
  const length = Math.hypot(dx, dy);
  const between = nodes.flatMap((node) => {
    const [x, y] = [node.position.x - from.position.x, node.position.y - from.position.y];
    const along = (x * dx + y * dy) / length ** 2;
    return node !== from && node !== to && along > 0 && along < 1 ? [{ along, aside: (y * dx - x * dy) / length, size: node.size }] : [];
  });
  const clearance = (tried) =>
    Math.min(8, ...between.map(({ along, aside, size }) => Math.abs(2 * along * (1 - along) * tried - aside) - size / 2));
  // A line that is already bent, to avoid a parallel edge, stays on its side.
  const tries = [0, 15, 30, 45, 60, 80, 100].flatMap((more) => (bend ? [bend + Math.sign(bend) * more] : [more, -more]));
  return tries.reduce((best, tried) => (clearance(tried) > clearance(best) ? tried : best));
}

/** Stretches positions sideways towards the window's shape, as names collide in the circle that forms around a hub. */
export function stretchToAspect(positions, aspect) {
  if (!positions) return null;
  const extent = (axis) => {
    const values = [...positions.values()].map((position) => position[axis]);
    return Math.max(...values) - Math.min(...values);
  };
  const stretch = Math.min(1.8, Math.max(1, (0.9 * aspect * extent("y")) / extent("x") || 1));
  return new Map([...positions].map(([id, { x, y }]) => [id, { x: x * stretch, y }]));
}

/** A d3-force layout, run in short slices so that the page stays responsive. Null if `wanted()` turns false meanwhile. */
export async function forceLayout(degrees, edges, { aspect, wanted }) {
  const nodes = [...degrees.keys()].sort((a, b) => degrees.get(b) - degrees.get(a)).map((id) => ({ id }));
  const small = nodes.length <= LARGE_GRAPH;
  const links = edges.map((edge) => ({ source: edge.head, target: edge.tail }));
  const ticks = small ? 300 : 90;
  const simulation = d3
    .forceSimulation(nodes)
    .stop()
    .alphaDecay(1 - 0.002 ** (1 / ticks))
    .force(
      "links",
      d3
        .forceLink(links)
        .id((node) => node.id)
        .distance(small ? 80 : 60),
    )
    .force(
      "apart",
      d3
        .forceManyBody()
        .strength(small ? -160 : -220)
        .theta(1.2),
    )
    // Keeps separate parts together, in the shape of the window.
    .force("x", d3.forceX().strength(0.11 / Math.sqrt(aspect)))
    .force("y", d3.forceY().strength(0.11 * Math.sqrt(aspect)))
    .force("names", small ? d3.forceCollide(44).iterations(2) : null);
  for (let tick = 0; tick < ticks;) {
    for (const end = performance.now() + SLICE_MS; tick < ticks && performance.now() < end; tick += 1) simulation.tick();
    await new Promise((resume) => setTimeout(resume));
    if (!wanted()) return null;
  }
  return new Map(nodes.map(({ id, x, y }) => [id, { x, y }]));
}
