// Entities, which are what a pair joins, and how they continue while their mentions change. No DOM here.
// An entity is {id, type, concept, spans, mentions}, with the spans of its first mention.
// The editor must work offline, so it repeats the rule of ml/entities.py. A test holds the two together.

import { compare } from "./spans.js";

const IDENTIFIER = /^(\d+|\S*([:_|]\S*\d|\d{3})\S*)$/;
const VARIANT = /^[a-z]?\|[A-Za-z]+\|\S*$/;

const order = (a, b) => (a < b ? -1 : Number(a > b));
export const inTextOrder = (a, b) => compare(a.spans, b.spans) || order(a.type, b.type);
export const holds = (entity, mentionId) => entity.mentions.some(({ id }) => id === mentionId);

/** The ids that a mention names. In an abstract, "D001943,D010051" names two, but the variant "p|SUB|V|600|E" is one. */
export function conceptsOf({ concept, single_concept: single }, { unit, noConcept }) {
  const known = (ids) => [...new Set(ids)].filter((id) => id && !noConcept.includes(id));
  if (!concept || unit !== "document") return known([concept]);
  const whole = concept.trim();
  const parts = known(whole.split(/\s*,\s*/).flatMap((item) => (VARIANT.test(item) ? item : item.split(/\s*[;|+]\s*/))));
  return !single && parts.every((part) => IDENTIFIER.test(part) || VARIANT.test(part)) ? parts : known([whole]);
}

/** `mentions` must be in text order. */
export function entitiesOf(mentions, schema) {
  if (schema.unit !== "document") return mentions.map((mention) => ({ ...mention, mentions: [mention] }));
  const linked = new Map();
  for (const mention of mentions) for (const id of conceptsOf(mention, schema)) linked.set(id, [...(linked.get(id) ?? []), mention]);
  const entity = (id, members, concept) => ({ id, type: commonestType(members), concept, spans: members[0].spans, mentions: members });
  return [
    ...[...linked].map(([id, members]) => entity(id, members, id)),
    ...[...groupsOf(mentions, schema)].map(([id, members]) => entity(linked.has(id) ? `#${id}` : id, members)),
  ].sort((a, b) => inTextOrder(a, b) || order(a.id, b.id));
}

function groupsOf(mentions, schema) {
  const groups = new Map();
  for (const mention of mentions.filter((each) => !conceptsOf(each, schema).length)) {
    const name = mention.group || mention.id;
    groups.set(name, [...(groups.get(name) ?? []), mention]);
  }
  return groups;
}

function commonestType(mentions) {
  const count = (type) => mentions.filter((each) => each.type === type).length;
  return mentions.map(({ type }) => type).reduce((best, type) => (count(type) > count(best) ? type : best));
}

/** The mentions as they are stored: `group` is the id of a mention that is still in the group, and that one has none. */
export function withGroupHeads(mentions, schema) {
  const heads = new Map();
  for (const [name, members] of groupsOf(mentions, schema)) {
    const head = members.find(({ id }) => id === name) ?? members[0];
    for (const member of members) if (member !== head) heads.set(member, head.id);
  }
  return mentions.map((mention) => (mention.group === heads.get(mention) ? mention : { ...mention, group: heads.get(mention) }));
}

/**
 * By the id of each entity `before` a change, the id of the one that continues it `after`, or undefined.
 * `edited` are the ids of the changed mentions: one that leaves a group does not take the group's labels along.
 */
export function successors(before, after, edited = []) {
  const successor = (entity) => {
    const same = entity.concept && after.find(({ id }) => id === entity.id);
    if (same) return same;
    const ids = entity.mentions.map(({ id }) => id).sort((a, b) => edited.includes(a) - edited.includes(b));
    const namedAlready = (each, id) => each.id !== entity.id && before.some((old) => old.id === each.id && holds(old, id));
    return ids.flatMap((id) => after.filter((each) => holds(each, id) && !namedAlready(each, id)))[0];
  };
  return new Map(before.map((entity) => [entity.id, successor(entity)?.id]));
}
