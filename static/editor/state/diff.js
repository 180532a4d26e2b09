// How two versions of one sentence's work differ, in words. It runs without a page.

import { Text } from "./text.js";
import { NO_RELATION } from "./annotation.js";

/** Each thing that the work says, under a key that does not depend on mention ids. */
function statements(text, work, directed) {
  const mentions = new Map(work.mentions.map((mention) => [mention.id, mention]));
  const name = (id) => text.surface(mentions.get(id).spans);
  const related = work.relations.filter(({ label }) => label !== NO_RELATION).map(({ head, tail, label }) => {
    const ends = [head, tail].map((id) => String(mentions.get(id).spans));
    const isDirected = directed.includes(label);
    return [[label, isDirected ? ends : ends.sort()], `${name(head)} ${isDirected ? "→" : "–"} ${name(tail)}: ${label}`];
  });
  const marked = work.mentions.map(({ id, spans, type, concept }) => [
    [spans, type, concept ?? null],
    `Mention “${name(id)}” (${[type, concept].filter(Boolean).join(", ")})`,
  ]);
  const notes = [
    work.unusable && `Unusable: ${work.unusable.replaceAll("-", " ")}`,
    work.unsure && "Flagged as unsure",
    work.comment && `Comment: ${work.comment}`,
  ];
  const all = [...related, ...marked, ...notes.filter(Boolean).map((note) => [note, note])];
  return new Map(all.map(([key, words]) => [JSON.stringify(key), words]));
}

/** For each of the two versions, the lines that the other lacks. */
export function differences(string, versions, directed) {
  const text = new Text(string);
  const [first, second] = versions.map((work) => statements(text, work, directed));
  const only = (own, other) => [...own].filter(([key]) => !other.has(key)).map(([, words]) => words);
  return [only(first, second), only(second, first)];
}
