// What the curator must change, or confirm, before a sentence is submitted. No DOM here.

import { InputError, pairKey } from "./annotation.js";
import { describeValue, isOffered, valueOf } from "./attributes.js";

/** Says how many labels are not allowed, as their rows may be out of view. "" if there are none. */
export function flagNotice(controller) {
  const flagged = controller.pairs.filter((pair) => controller.problemOf(pair)).length;
  return flagged ? `${flagged} ${flagged > 1 ? "labels are" : "label is"} marked “Not allowed”` : "";
}

/** Names the labels that the last change of mentions removed, or "". In a sentence, that is only ever by deleting the mention. */
export function lostLabelsNotice({ annotation, schema, text }) {
  const lost = annotation.takeLostLabels();
  if (!lost.length || schema.unit !== "document") return "";
  const [{ label, ends }] = lost;
  const [head, tail] = ends.map(({ spans }) => text.surface(spans));
  const more = lost.length > 1 ? `, and ${lost.length - 1} more` : "";
  return `That removed the label “${label}” between ${head} and ${tail}${more}. Ctrl+Z undoes it.`;
}

/** The reason to ask for confirmation before submitting, or "". */
export function submitWarning(controller) {
  const shown = new Set(controller.shownPairs);
  const folded = controller.unjudged.filter((pair) => !shown.has(pair)).length;
  const open = controller.openSuggestions.length;
  const warnings = [
    flagNotice(controller),
    open && `${open} ${open > 1 ? "suggestions are" : "suggestion is"} still open`,
    !open && folded && `${folded} ${folded > 1 ? "pairs" : "pair"} not judged ${folded > 1 ? "are" : "is"} folded away`,
  ];
  return warnings.filter(Boolean).join(". ");
}

/** The next sentence is shown before the server answers, so its refusal of something retired would come too late. */
export function refuseRetired(controller) {
  const { annotation, schema, sentence, text } = controller;
  const { types = [], labels = [] } = schema.retired ?? {};
  const earlier = [sentence, ...(sentence.sides ?? [])];
  const had = (list, test) => earlier.some((each) => each[list]?.some(test));
  const retiredValue = (on, list, { attributes = {} }) =>
    Object.entries(attributes).find(
      ([name, value]) => !isOffered(schema, on, name, value) && !had(list, (each) => valueOf(each.attributes, name) === value),
    );
  const valueProblem = (found) => found && `“${describeValue(...found)}” is retired. Click it to take it off.`;

  for (const mention of annotation.mentions) {
    const problem =
      types.includes(mention.type) && !had("mentions", ({ type }) => type === mention.type)
        ? `The type “${mention.type}” is retired. Give “${text.surface(mention.spans)}” another type (Shift+T), or delete it.`
        : valueProblem(retiredValue("mention", "mentions", mention));
    if (!problem) continue;
    controller.selectEdited(mention.id);
    throw new InputError(problem);
  }
  for (const relation of annotation.snapshot.labels.values()) {
    const problem =
      labels.includes(relation.label) && !had("relations", ({ label }) => label === relation.label)
        ? `The label “${relation.label}” is retired. Give this pair another label.`
        : valueProblem(retiredValue("relation", "relations", relation));
    if (!problem) continue;
    controller.goTo(pairKey(relation.head, relation.tail));
    throw new InputError(problem);
  }
}
