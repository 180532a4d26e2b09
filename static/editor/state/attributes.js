// Attributes of relations, mentions and the paper: reading them, and setting them on what is current. No DOM here.
// `values` is an object of name: value, with true for a yes. What is unset is left out.

import { NOUN } from "../noun.js";
import { InputError, NO_RELATION, withValues } from "./annotation.js";
import { compare } from "./spans.js";

const NO_TARGET = {
  relation: "First label the pair. No-relation has no attributes.",
  mention: "First pick one mention: press its letter, or click it.",
  document: `This ${NOUN}'s file did not say which paper it is from.`,
};

export const attributeNamed = (schema, on, name) => schema.attributes.find((each) => each.on === on && each.name === name);
export const valueOf = (values, name) => (values && Object.hasOwn(values, name) ? values[name] : undefined);
export const describeValue = (name, value) => (value === true ? name : `${name}: ${value}`);
export const describeValues = (values = {}) => Object.entries(values).map(([name, value]) => describeValue(name, value));

/** Whether curators may still give this value. */
export function isOffered(schema, on, name, value) {
  const attribute = attributeNamed(schema, on, name);
  return Boolean(attribute) && (value === true || attribute.values.includes(value));
}

export const negates = (schema, name, value) => schema.negating.some((each) => each[0] === name && each[1] === value);
export const isNegated = (schema, relation) => Object.entries(relation?.attributes ?? {}).some((each) => negates(schema, ...each));

/** The values that say more than leaving them unset would, in order of name. Two sets that mean the same give the same. */
export function statedValues(schema, on, values = {}) {
  const stated = Object.entries(values).filter(([name, value]) => value !== attributeNamed(schema, on, name)?.implied);
  return stated.sort(([a], [b]) => (a < b ? -1 : 1));
}

export const sameValues = (schema, on, a, b) => JSON.stringify(statedValues(schema, on, a)) === JSON.stringify(statedValues(schema, on, b));

/** The values that a machine suggests for a mention, and that it does not have yet. They were meant for its served words. */
export function suggestedValues({ sentence, schema }, { id, spans, attributes }) {
  const served = sentence.mentions.find((each) => each.id === id);
  const values = served && !compare(served.spans, spans) ? valueOf(sentence.suggested_mention_attributes, id) : undefined;
  return Object.entries(values ?? {}).filter(([name, value]) => !valueOf(attributes, name) && isOffered(schema, "mention", name, value));
}

/** The relations, the mention or the paper that an attribute would be set on now. */
export function targetsOf(controller, on) {
  if (on === "document") return controller.sentence.document ? [controller.annotation.snapshot] : [];
  if (on === "mention") return controller.selectedMention ? [controller.selectedMention] : [];
  return controller.relationsInHand.filter(({ label }) => label !== NO_RELATION);
}

/** An undefined value unsets the attribute. */
export function setAttribute(controller, { on, name }, value) {
  const { annotation } = controller;
  const targets = targetsOf(controller, on);
  if (!targets.length) throw new InputError(NO_TARGET[on]);
  const changed = ({ attributes }) => withValues(attributes, [[name, value]]);
  if (on === "document") annotation.change({ attributes: changed(targets[0]) });
  else if (on === "relation") annotation.setLabels(targets.map((each) => ({ ...each, attributes: changed(each) })));
  else controller.mentionEditor.setAttributes(changed(targets[0]));
}

/**
 * Goes on to the attribute's next value, and after the last unsets it. A value that unset already means is passed over.
 * A denial comes first, because it reverses what the label says and must never cost more than one key.
 */
export function stepAttribute(controller, attribute) {
  const denies = (value) => attribute.on === "relation" && negates(controller.schema, attribute.name, value);
  const steps = attribute.values.length ? attribute.values.filter((value) => value !== attribute.implied) : [true];
  steps.sort((a, b) => denies(b) - denies(a));
  const now = valueOf(targetsOf(controller, attribute.on)[0]?.attributes, attribute.name);
  setAttribute(controller, attribute, steps[steps.indexOf(now) + 1]);
}
