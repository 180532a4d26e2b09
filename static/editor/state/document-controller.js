// The controller for an abstract, whose pairs join entities that may each have many mentions. No DOM here.

import { InputError, pairKey } from "./annotation.js";
import { EditorController, FOLD_ABOVE } from "./controller.js";
import { overlaps } from "./spans.js";

const MAX_NEAR_ROWS = 40;
const SENTENCES = new WeakMap();

function sentencesOf({ sentences = [] }, entity) {
  const mentioned = (span) => entity.mentions.some(({ spans }) => overlaps(spans, span));
  if (!SENTENCES.has(entity)) SENTENCES.set(entity, sentences.filter(mentioned));
  return SENTENCES.get(entity);
}

export class DocumentController extends EditorController {
  // A lead's page sets this test for the pairs that need a decision, and the folded list then shows only those.
  inQuestion = null;
  // The mention to edit, among those of the selected entity.
  #pickedId = null;
  // True while the first selected entity is left over from the last label. Two new letters then replace it.
  #anchorKept = false;

  constructor(...options) {
    super(...options);
    this.annotation.onEntitiesChange = (successors) => this.#followSelection(successors);
  }

  get selectedMention() {
    return this.selectedIds.length === 1 ? this.annotation.mention(this.#pickedId) : undefined;
  }

  /** The entity whose pairs the curator is working through. */
  get anchor() {
    return this.selectionEdited ? undefined : this.annotation.entity(this.selectedIds[0]);
  }

  /** The spans of the sentences in which both of the pair's entities are mentioned. */
  sharedSentences({ first, second }) {
    const others = sentencesOf(this.sentence, second);
    return sentencesOf(this.sentence, first).filter((span) => others.includes(span));
  }

  /** Pairs that share a sentence come first. */
  listPairs() {
    const near = (pair) => this.sharedSentences(pair).length > 0;
    const pairs = super.listPairs();
    return [...pairs.filter(near), ...pairs.filter((pair) => !near(pair))];
  }

  get #anchorPairs() {
    const { anchor } = this;
    return this.pairs.filter(({ first, second }) => first === anchor || second === anchor);
  }

  get shownPairs() {
    if (this.unfolded || this.pairs.length <= FOLD_ABOVE) return this.pairs;
    if (this.anchor) return this.#anchorPairs;
    const { currentPair } = this;
    // A sentence that lists twenty genes has 190 pairs, so those far below the current pair stay folded.
    const end = Math.max(MAX_NEAR_ROWS, this.sharedSentences(currentPair).length && this.pairs.indexOf(currentPair) + FOLD_ABOVE);
    const wanted = this.inQuestion ?? ((pair, at) => (at < end && this.sharedSentences(pair).length) || this.isRelated(pair));
    return this.pairs.filter((pair, at) => pair === currentPair || wanted(pair, at) || this.problemOf(pair));
  }

  /** With one entity selected, a digit labels only the current pair: an entity is seldom related to all of thirty others. */
  get activePairs() {
    if (this.selectedIds.length > 1 || !this.anchor) return super.activePairs;
    const { anchor, currentPair: pair } = this;
    if (!this.#anchorPairs.includes(pair)) return [];
    const { head = anchor.id, tail = (pair.first === anchor ? pair.second : pair.first).id } = this.annotation.label(pair.key) ?? {};
    return [[head, tail]];
  }

  clearSelection() {
    super.clearSelection();
    [this.#pickedId, this.#anchorKept] = [null, false];
  }

  /** Goes to a pair, and keeps the anchor if that is one of its entities. */
  #goToKeeping(anchor, key) {
    this.goTo(key);
    if (!anchor || ![this.currentPair?.first, this.currentPair?.second].includes(anchor)) return;
    [this.selectedIds, this.#anchorKept] = [[anchor.id], true];
  }

  goToRow(key) {
    this.#goToKeeping(this.anchor, key);
  }

  move(step) {
    if (this.mentionsOnly) return super.move(step);
    const pairs = this.anchor && this.#anchorPairs.length ? this.#anchorPairs : this.inQuestion ? this.shownPairs : this.pairs;
    this.#goToKeeping(this.anchor, (pairs[pairs.indexOf(this.currentPair) + step] ?? this.currentPair)?.key);
  }

  /** An entity's letter. Pressing it again goes on to the entity's next mention. */
  selectEntity(id, join = null) {
    const { mentions } = this.annotation.entity(id);
    const picked = this.selectedIds[0] === id ? mentions.indexOf(this.selectedMention) : -1;
    this.#select(id, mentions[(picked + 1) % mentions.length].id, join);
  }

  /** A mention that names several concepts stands for each in turn, unless `entityId` says for which. */
  selectMention(mentionId, join = null, entityId = null) {
    if (entityId) return this.#select(entityId, mentionId, join);
    const named = this.annotation.entitiesWith(mentionId);
    const last = named.findIndex(({ id }) => id === this.selectedIds.at(-1));
    if (last >= 0 && named.length > 1 && !join) this.selectedIds = this.selectedIds.slice(0, -1);
    this.#select(named[(last + 1) % named.length].id, mentionId, join);
  }

  selectAt(offset, join) {
    const mentions = this.mentionsAt(offset);
    if (mentions.length === 1) this.selectMention(mentions[0].id, join);
    else super.selectAt(offset, join);
  }

  #select(id, mentionId, join) {
    const replacesAnchor = this.#anchorKept && !join && this.selectedIds.length === 2;
    if (replacesAnchor) this.selectedIds = this.selectedIds.slice(1);
    if (this.selectedIds[0] === id && join === "and") return this.#selectSelfPair(id);
    super.selectEntity(id, join);
    this.#pickedId = mentionId;
    this.#anchorKept &&= !replacesAnchor && !join && this.selectedIds.length === 2;
    if (this.selectedIds.length > 1) return;
    const pairs = this.#anchorPairs;
    this.currentKey = (pairs.find(({ key }) => !this.annotation.label(key)) ?? pairs[0] ?? this.currentPair)?.key;
  }

  /** A protein may bind itself. Such a pair is never offered, so it is asked for by name: `a` `,` `a`. */
  #selectSelfPair(id) {
    this.goTo(this.annotation.label(pairKey(id, id)) ? pairKey(id, id) : this.currentKey);
    this.selectedIds = [id, id];
  }

  selectEdited(mentionId) {
    super.selectEdited(this.annotation.entitiesWith(mentionId)[0].id);
    [this.#pickedId, this.#anchorKept] = [mentionId, false];
  }

  #followSelection(successors) {
    const picked = this.selectedMention && this.annotation.entitiesWith(this.#pickedId)[0];
    this.selectedIds = picked ? [picked.id] : [...new Set(this.selectedIds.flatMap((id) => successors.get(id) ?? []))];
  }

  /** The first entity stays selected after a label, so its next pair takes one letter and a digit. */
  label(label) {
    const { anchor, activePairs } = this;
    if (label) super.label(label);
    else if (!activePairs.length) throw new InputError("There is no pair.");
    else this.clearLabels(activePairs);
    if (!anchor) return;
    [this.selectedIds, this.#anchorKept] = [[anchor.id], true];
    const keys = activePairs.map((ends) => pairKey(...ends));
    const pairs = this.#anchorPairs;
    const last = pairs.findLastIndex(({ key }) => keys.includes(key));
    this.currentKey = (pairs[label ? last + 1 : last] ?? pairs[last] ?? pairs[0])?.key;
  }

  /** Makes the selected entities one. With one mention picked, takes it out of its group. */
  group() {
    const { annotation, selectedMention } = this;
    const entities = this.ends(...new Set(this.selectedIds));
    if (selectedMention) return this.#ungroup(selectedMention, entities[0]);
    if (entities.length < 2) throw new InputError("First choose the entities that are one: type their letters, or click them.");
    const linked = entities.filter(({ concept }) => concept);
    if (linked.length > 1)
      throw new InputError("These name different concepts. To make them one, link them to the same concept (Shift+L).");
    if (entities.some(({ type }) => type !== entities[0].type))
      throw new InputError("These have different types. Give them one type first.");
    const unlinked = entities.flatMap(({ concept, mentions }) => (concept ? [] : mentions));
    const fields = linked.length ? { concept: linked[0].concept } : { group: annotation.unusedId() };
    annotation.updateAll(unlinked, () => fields);
    this.selectEdited(unlinked[0].id);
  }

  #ungroup(mention, entity) {
    if (entity.concept)
      throw new InputError("Its concept makes it part of this entity. To take it out, link it to another, or to none (Shift+L).");
    if (entity.mentions.length < 2) throw new InputError("It is in no group. To group it, choose a second entity first.");
    this.annotation.update(mention.id, { group: this.annotation.unusedId() });
    this.selectEdited(mention.id);
  }
}
