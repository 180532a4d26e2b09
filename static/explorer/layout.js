// Where each node goes, by d3-force. It starts from no random numbers, so one graph always gets one picture.

const SLICE_MS = 12;
// Up to this many nodes get room for their names.
export const ROOMY = 200;

/** Works a few milliseconds at a time, so that the page stays alive. Null if `wanted` turns false meanwhile. */
export async function layOut(degrees, edges, { aspect, wanted }) {
  const nodes = [...degrees.keys()].sort((a, b) => degrees.get(b) - degrees.get(a)).map((id) => ({ id }));
  const roomy = nodes.length <= ROOMY;
  const links = edges.map((edge) => ({ source: edge.head, target: edge.tail }));
  const ticks = roomy ? 300 : 90;
  const simulation = d3
    .forceSimulation(nodes)
    .stop()
    .alphaDecay(1 - 0.002 ** (1 / ticks))
    .force("links", d3.forceLink(links).id((node) => node.id).distance(roomy ? 80 : 60))
    .force("apart", d3.forceManyBody().strength(roomy ? -160 : -220).theta(1.2))
    // Keeps separate parts together, in the shape of the window.
    .force("x", d3.forceX().strength(0.11 / aspect))
    .force("y", d3.forceY().strength(0.11 * aspect))
    .force("names", roomy ? d3.forceCollide(44).iterations(2) : null);
  for (let tick = 0; tick < ticks; ) {
    for (const end = performance.now() + SLICE_MS; tick < ticks && performance.now() < end; tick += 1) simulation.tick();
    await new Promise((resume) => setTimeout(resume));
    if (!wanted()) return null;
  }
  return new Map(nodes.map(({ id, x, y }) => [id, { x, y }]));
}
