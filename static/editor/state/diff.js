// The differences between two annotations of one sentence, as lines of text for a save conflict. No DOM here.

import { NO_RELATION } from "./annotation.js";
import { describeValues } from "./attributes.js";
import { entitiesOf, inTextOrder } from "./entities.js";
import { Text } from "./text.js";

const listed = (attributes) => describeValues(attributes).sort();

/** One line for each relation, mention and note, under a key that does not depend on mention ids. */
function describe(text, annotation, schema) {
  const entities = new Map(entitiesOf(annotation.mentions.toSorted(inTextOrder), schema).map((entity) => [entity.id, entity]));
  const name = (id) => text.surface(entities.get(id).spans);
  const related = annotation.relations
    .filter(({ label }) => label !== NO_RELATION)
    .map(({ head, tail, label, attributes }) => {
      const ends = [head, tail].map((id) => (entities.get(id).concept === id ? id : String(entities.get(id).spans)));
      const isDirected = schema.directed.includes(label);
      const said = [label, ...listed(attributes)].join(", ");
      return [[said, isDirected ? ends : ends.sort()], `${name(head)} ${isDirected ? "→" : "–"} ${name(tail)}: ${said}`];
    });
  const marked = annotation.mentions.map(({ spans, type, concept, attributes }) => [
    [spans, type, concept ?? null, listed(attributes)],
    `Mention “${text.surface(spans)}” (${[type, concept, ...listed(attributes)].filter(Boolean).join(", ")})`,
  ]);
  const notes = [
    annotation.unusable && `Unusable: ${annotation.unusable.replaceAll("-", " ")}`,
    annotation.unsure && "Flagged as unsure",
    annotation.comment && `Comment: ${annotation.comment}`,
  ];
  const all = [...related, ...marked, ...notes.filter(Boolean).map((note) => [note, note])];
  return new Map(all.map(([key, line]) => [JSON.stringify(key), line]));
}

/** For each of the two versions, the lines that the other lacks. */
export function differences(string, versions, schema) {
  const text = new Text(string);
  const [first, second] = versions.map((annotation) => describe(text, annotation, schema));
  const only = (own, other) => [...own].filter(([key]) => !other.has(key)).map(([, line]) => line);
  return [only(first, second), only(second, first)];
}
