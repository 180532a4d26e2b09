// A disputed sentence: each curator's annotation (a "side"), and copying from the sides into the verdict. No DOM here.
// The server aligns the sides' mentions, by the same rule as the agreement dashboard.

import { InputError, NO_RELATION, pairKey, withValues } from "./annotation.js";
import { sameValues, setAttribute, valueOf } from "./attributes.js";
import { entitiesOf, holds, inTextOrder } from "./entities.js";
import { compare, overlaps } from "./spans.js";

const same = (a, b) => a.type === b.type && !compare(a.spans, b.spans);

/** The one among `mentions` with this mention's spans, preferring one that has its type too. */
const withSameSpans = (mention, mentions) =>
  mentions.find((other) => same(other, mention)) ?? mentions.find((other) => !compare(other.spans, mention.spans));

export class Dispute {
  // For each side's mention, the server's {group, contested, concept_clash, attribute_clash}.
  // Mentions in one group count as one mention.
  #alignment;
  #startingMentions;
  #unusable;

  constructor(controller, sides) {
    this.controller = controller;
    this.sides = sides.map((side) => ({
      ...side,
      entities: entitiesOf(side.mentions.toSorted(inTextOrder), controller.schema),
      labels: new Map(side.relations.map((each) => [pairKey(each.head, each.tail), each])),
    }));
    this.#alignment = new Map(sides.flatMap((side) => side.mentions.map((mention) => [mention, side.alignment[mention.id]])));
    this.#startingMentions = controller.saved.mentions;
    this.#unusable = { ...controller.saved, reason: controller.sentence.unusable };
    this.takenSide = null;
  }

  /** The mentions of this side that another lacks, or gives a different concept or attributes. */
  contested(side) {
    return side.mentions.filter((mention) => this.#alignment.get(mention).contested);
  }

  hasConceptClash(mention) {
    return this.#alignment.get(mention).concept_clash;
  }

  hasAttributeClash(mention) {
    return Boolean(this.#alignment.get(mention).attribute_clash);
  }

  /** The verdict's mention with the same spans and type, if there is one. */
  inVerdict(mention) {
    return this.controller.annotation.mentions.find((each) => same(each, mention));
  }

  isTaken(mention) {
    const existing = this.inVerdict(mention);
    if (!existing || (this.hasConceptClash(mention) && !this.#linkedAlike(existing, mention))) return false;
    return !this.hasAttributeClash(mention) || sameValues(this.controller.schema, "mention", existing.attributes, mention.attributes);
  }

  /** In an abstract, the mentions of a side's mention's group, with itself. Undefined if it has a concept. */
  groupOf(mention) {
    if (this.controller.schema.unit !== "document") return undefined;
    return this.sides.flatMap(({ entities }) => entities).find((each) => !each.concept && each.mentions.includes(mention))?.mentions;
  }

  /** Those of the mention's group that the verdict has, as the verdict has them. */
  #groupInVerdict(mention) {
    return this.groupOf(mention)?.flatMap((each) => this.inVerdict(each) ?? []);
  }

  #linkedAlike(existing, mention) {
    const group = this.#groupInVerdict(mention);
    if (!group) return existing.concept === mention.concept;
    const [{ concept, mentions }] = this.controller.annotation.entitiesWith(existing.id);
    return !concept && mentions.length === group.length && mentions.every((each) => group.includes(each));
  }

  /** Choosing a mention whose attributes or entity are in dispute only ever takes them, and so confirms what it has already. */
  wouldDrop(mention) {
    const entityDisputed = this.controller.schema.unit === "document" && this.hasConceptClash(mention);
    return this.isTaken(mention) && !this.hasAttributeClash(mention) && !entityDisputed;
  }

  /** The paper's attributes on which its curators differ. */
  get contestedAttributes() {
    const { schema, sentence } = this.controller;
    return schema.attributes.filter(({ on, name }) => on === "document" && sentence.disputed_attributes?.includes(name));
  }

  get #unsettledAttributes() {
    return this.contestedAttributes.filter(({ name }) => !valueOf(this.controller.annotation.snapshot.attributes, name));
  }

  takeAttribute(attribute, side) {
    setAttribute(this.controller, attribute, valueOf(side.attributes, attribute.name));
  }

  /** The reason, while the verdict on screen is "unusable". Any edit to its mentions or labels clears it. */
  get unusable() {
    const { mentions, labels } = this.controller.annotation.snapshot;
    return mentions === this.#unusable.mentions && labels === this.#unusable.labels ? this.#unusable.reason : "";
  }

  /** The group of a verdict's mention. The server has not seen one that the lead drew, which joins the only free group under it. */
  #alignedGroup(mention) {
    const aligned = [...this.#alignment.keys()];
    const groupsOf = (mentions) => new Set(mentions.map((each) => this.#alignment.get(each).group));
    const known = withSameSpans(mention, aligned);
    if (known) return this.#alignment.get(known).group;
    const taken = groupsOf(aligned.filter((each) => this.inVerdict(each)));
    const under = groupsOf(aligned.filter((each) => mention.spans.some((span) => overlaps(each.spans, span))));
    const free = [...under].filter((group) => !taken.has(group));
    return free.length === 1 ? free[0] : undefined;
  }

  /** The side's mention that stands for a verdict's mention. One that is in the verdict stands only for itself. */
  #counterpart(mention, side) {
    const exact = withSameSpans(mention, side.mentions);
    if (exact) return exact;
    const group = this.#alignedGroup(mention);
    return side.mentions.find((each) => this.#alignment.get(each).group === group && !this.inVerdict(each));
  }

  /** The side's entity that stands for a verdict's entity: the one of the same concept, or else the one with its mentions. */
  #entityOf(entity, side) {
    const isConcept = ({ concept }) => concept && this.controller.schema.unit === "document";
    const same = isConcept(entity) && side.entities.find(({ id }) => id === entity.id);
    if (same) return same;
    const free = side.entities.filter((each) => !(isConcept(each) && this.controller.annotation.entity(each.id)));
    return entity.mentions.flatMap((mention) => {
      const id = this.#counterpart(mention, side)?.id;
      return free.filter((each) => holds(each, id));
    })[0];
  }

  /** Whether any side has a relation on the pair. */
  #isRelated(pair) {
    return this.sides.some((side) => (this.labelOf(side, pair)?.label ?? NO_RELATION) !== NO_RELATION);
  }

  /** This side's label for a pair of the verdict, with the verdict's ids. */
  labelOf(side, { first, second }) {
    const [a, b] = [first, second].map((entity) => this.#entityOf(entity, side)?.id);
    const relation = side.labels.get(pairKey(a, b));
    if (!relation) return undefined;
    const [head, tail] = relation.head === a ? [first, second] : [second, first];
    return { head: head.id, tail: tail.id, label: relation.label, attributes: relation.attributes };
  }

  takeAll(index) {
    const { mentions, relations } = this.sides[index];
    const { annotation } = this.controller;
    // Mentions that the verdict already has keep their ids, and so their letters.
    const ids = new Map(mentions.map((mention) => [mention.id, this.inVerdict(mention)?.id ?? annotation.unusedId()]));
    const renamed = mentions.map((each) => ({ ...each, id: ids.get(each.id), ...(each.group && { group: ids.get(each.group) }) }));
    const entities = entitiesOf(renamed.toSorted(inTextOrder), this.controller.schema);
    const idOf = (id) => {
      const { concept, mentions: members } = this.sides[index].entities.find((each) => each.id === id);
      return entities.find((each) => each.concept === concept && holds(each, ids.get(members[0].id))).id;
    };
    // What is already decided for the paper outlasts a choice between sides on one of its sentences.
    const taken = this.#unsettledAttributes.map(({ name }) => [name, valueOf(this.sides[index].attributes, name)]);
    annotation.restore({
      attributes: withValues(annotation.snapshot.attributes, taken),
      comment: annotation.snapshot.comment,
      mentions: renamed,
      relations: relations.map((relation) => ({ ...relation, head: idOf(relation.head), tail: idOf(relation.tail) })),
    });
    this.#unusable = { ...annotation.snapshot, reason: this.sides[index].unusable };
    this.takenSide = index;
    this.controller.clearSelection();
  }

  takeLabel(index) {
    const { controller } = this;
    const relation = controller.currentPair && this.sides[index] && this.labelOf(this.sides[index], controller.currentPair);
    if (!relation) throw new InputError("That curator did not judge this pair.");
    controller.giveLabels([relation], () => controller.unjudged[0] ?? controller.currentPair);
  }

  /** Adds a side's mention to the verdict, with the labels that the sides agree on. Removes it if it is already there. */
  toggle(mention) {
    const { controller } = this;
    const existing = this.inVerdict(mention);
    controller.clearSelection();
    if (this.wouldDrop(mention)) return controller.annotation.remove([existing.id]);
    if (existing) return this.#takeDetails(existing, mention);
    const [member] = this.#groupInVerdict(mention) ?? [];
    const id = controller.annotation.add({ edited: false, ...mention, group: member && (member.group ?? member.id) });
    const agreed = controller.unjudged
      .filter(({ first, second }) => holds(first, id) || holds(second, id))
      .flatMap((pair) => {
        const [first, ...others] = this.sides.map((side) => this.labelOf(side, pair)).filter(Boolean);
        const directed = controller.schema.directed.includes(first?.label);
        const agrees = ({ label, head, attributes }) =>
          label === first.label &&
          (!directed || head === first.head) &&
          sameValues(controller.schema, "relation", attributes, first.attributes);
        return first && others.every(agrees) ? first : [];
      });
    controller.annotation.setLabels(agreed, { amend: true });
    controller.goTo((controller.unjudged[0] ?? controller.currentPair)?.key);
  }

  #takeDetails(existing, mention) {
    const { annotation } = this.controller;
    const relinked = this.hasConceptClash(mention);
    const members = relinked && this.#groupInVerdict(mention);
    const link = relinked && { concept: mention.concept, group: members && annotation.unusedId() };
    annotation.updateAll(members || [existing], (each) => ({ ...link, ...(each === existing && { attributes: mention.attributes }) }));
  }

  /** The reason to ask for confirmation before submitting, or "". */
  get submitWarning() {
    if (this.unusable) return "";
    const open = this.controller.unjudged.filter((pair) => this.#isRelated(pair)).length;
    if (open) return `${open} disputed ${open > 1 ? "pairs are" : "pair is"} not settled`;
    const [unsettled] = this.#unsettledAttributes;
    if (unsettled) return `The paper's “${unsettled.name}” is not settled`;
    const untouched = this.controller.annotation.mentions === this.#startingMentions && !this.controller.sentence.revision;
    if (!this.controller.changed && !this.controller.sentence.revision && this.sides.some((side) => side.unusable))
      return "A curator found it unusable";
    return untouched && this.sides.some((side) => this.contested(side).length) ? "No disputed mention has been taken" : "";
  }
}
