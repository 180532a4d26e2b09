// A mention's spans: sorted [start, end] lists that do not touch.

export const startOf = (spans) => spans[0][0];
export const endOf = (spans) => spans.at(-1)[1];
export const overlaps = (spans, [start, end]) => spans.some((span) => span[0] < end && start < span[1]);
export const lengthOf = (spans) => spans.reduce((sum, [start, end]) => sum + end - start, 0);

/** Sorts span lists by their offsets, as Python sorts tuples. */
export function compare(first, second) {
  const [a, b] = [first.flat(), second.flat()];
  const at = a.findIndex((offset, index) => offset !== b[index]);
  return at < 0 || at >= b.length ? a.length - b.length : a[at] - b[at];
}

/** Cuts a gap where `part` lies inside a span, and otherwise adds it. */
export function toggle(spans, part, text) {
  const around = spans.find(([start, end]) => start <= part[0] && part[1] <= end);
  if (around) {
    const rest = [text.trim([around[0], part[0]]), text.trim([part[1], around[1]])];
    return spans.flatMap((span) => (span === around ? rest.filter(Boolean) : [span]));
  }
  const joined = [];
  for (const [start, end] of [...spans, part].sort((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && !text.trim([last[1], start])) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}

/** The spans with their start (edge 0) or end (edge 1) moved to `offset`. A part that the edge passes is dropped. */
export function withEdge(spans, edge, offset) {
  const kept = spans.filter((span) => (edge ? span[0] < offset : span[1] > offset)).map((span) => [...span]);
  if (kept.length) kept.at(edge ? -1 : 0)[edge] = offset;
  return kept;
}
