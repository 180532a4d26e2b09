// Paths between two nodes. The search runs in the browser, as it follows the filters and an exported page has no server.

export const MAX_PATH_LENGTH = 4;
export const MAX_PATHS = 50;

/** The shortest directed paths without a loop, each as a list of edges. Among equally long ones, the best supported are first. */
export function findPaths(edges, from, to) {
  const outgoing = Map.groupBy(edges, (edge) => edge.head);
  // Each node's distance to the destination, so that the walk skips edges that cannot arrive in time.
  const distance = new Map([[to, 0]]);
  for (let steps = 1; steps <= MAX_PATH_LENGTH; steps += 1) {
    for (const { head, tail } of edges) if (distance.get(tail) === steps - 1 && !distance.has(head)) distance.set(head, steps);
  }
  const found = [];
  const walk = (path, node, stepsLeft) => {
    if (node === to) {
      if (stepsLeft === 0) found.push(path);
      return;
    }
    for (const edge of outgoing.get(node) ?? []) {
      if (found.length === MAX_PATHS) return;
      const isNew = path.every((step) => step.head !== edge.tail);
      if (isNew && distance.get(edge.tail) < stepsLeft) walk([...path, edge], edge.tail, stepsLeft - 1);
    }
  };
  for (let steps = 1; steps <= MAX_PATH_LENGTH; steps += 1) walk([], from, steps);
  const weakest = (path) => Math.min(...path.map((edge) => edge.papers));
  return found.sort((a, b) => a.length - b.length || weakest(b) - weakest(a));
}
