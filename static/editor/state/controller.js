// The editor controller: the current pair, the selected entities, and labelling. No DOM here.

import { AnnotationState, InputError, NO_RELATION, pairKey, withValues } from "./annotation.js";
import { suggestedValues } from "./attributes.js";
import { MentionEditor } from "./mention-editor.js";
import { PairRules } from "./pair-rules.js";
import { lengthOf, overlaps } from "./spans.js";
import { refuseRetired, submitWarning } from "./submission-checks.js";
import { Text } from "./text.js";

const SOURCE_NAMES = new Map([
  ["model", "the project's model"],
  ["language-model", "the language model"],
]);

// The number of pairs among eight mentions. Above it, the list folds away the pairs that the curator is not working on.
export const FOLD_ABOVE = 28;

export class EditorController {
  // Selected entity ids, which in a sentence are mention ids. The first is the anchor; any others select the pairs from the anchor to each of them.
  selectedIds = [];
  // True after the selected mention is edited: the next letter then starts a new selection, and a digit labels the current pair.
  selectionEdited = false;
  unfolded = false;
  currentKey = null;
  // Labelling advances to the next pair, so a flip or an attribute that follows at once must still apply to these pairs.
  #justLabelled = [];
  #listed = new WeakMap();

  /** `recall` is for the MentionEditor. */
  constructor(sentence, schema, recall = () => undefined) {
    this.sentence = sentence;
    this.schema = schema;
    this.rules = new PairRules(schema);
    this.text = new Text(sentence.text);
    this.annotation = new AnnotationState(sentence, schema);
    this.saved = this.annotation.snapshot;
    // The draft is an undo step, so that undo leads back to what the server has.
    if (sentence.draft) this.annotation.restore(sentence.draft);
    this.suggestions = new Map((sentence.suggestions ?? []).map((each) => [pairKey(each.head, each.tail), each]));
    this.mentionEditor = new MentionEditor(this, recall);
    if (sentence.draft) this.goToUnjudged();
  }

  /** Where the suggestions came from, such as "Suggested by the language model and “pubtator”". */
  get suggestionOrigin() {
    const names = (this.sentence.suggested_by ?? []).map((name) => SOURCE_NAMES.get(name) ?? `“${name}”`);
    return `Suggested by ${new Intl.ListFormat("en-GB").format(names) || "a machine"}`;
  }

  get changed() {
    return this.annotation.snapshot !== this.saved;
  }

  get mentionsOnly() {
    return !this.schema.labels.length;
  }

  /** The pairs that the schema offers, and any other that has a label: a change of type or concept must not hide one. */
  get pairs() {
    const { snapshot } = this.annotation;
    if (!this.#listed.has(snapshot)) this.#listed.set(snapshot, this.mentionsOnly ? [] : this.listPairs());
    return this.#listed.get(snapshot);
  }

  listPairs() {
    return this.annotation.pairs.filter(({ key, first, second }) => this.annotation.label(key) || this.rules.offers(first, second));
  }

  get currentPair() {
    return this.pairs.find((pair) => pair.key === this.currentKey) ?? this.pairs[0];
  }

  get selectedMention() {
    return this.selectedIds.length === 1 ? this.annotation.mention(this.selectedIds[0]) : undefined;
  }

  get unjudged() {
    return this.pairs.filter((pair) => !this.annotation.label(pair.key));
  }

  /** The pairs that a digit would label now, each as [head, tail]. */
  get activePairs() {
    const [anchor, ...targets] = this.selectedIds;
    if (targets.length) return targets.map((target) => [anchor, target]);
    if (anchor && !this.selectionEdited && !this.mentionsOnly) {
      const open = this.pairs.filter(({ key }) => this.annotation.label(key)?.rest ?? !this.annotation.label(key));
      const others = open.flatMap(({ first, second }) => (first.id === anchor ? second : second.id === anchor ? first : []));
      return others.map(({ id }) => [anchor, id]);
    }
    if (!this.currentPair) return [];
    const { head = this.currentPair.first.id, tail = this.currentPair.second.id } = this.annotation.label(this.currentPair.key) ?? {};
    return [[head, tail]];
  }

  /** The relations that a flip or an attribute applies to: those just labelled or, after a move, those of the active pairs. */
  get relationsInHand() {
    const keys = this.#justLabelled.length ? this.#justLabelled : this.activePairs.map((ends) => pairKey(...ends));
    return keys.flatMap((key) => this.annotation.label(key) ?? []);
  }

  /** The entities with these ids. */
  ends(...ids) {
    return ids.map((id) => this.annotation.entity(id));
  }

  /** Why the pair's label is not allowed, or "". A retired label is missing from the table of types, and is left alone. */
  problemOf({ key }) {
    const { head, tail, label } = this.annotation.label(key) ?? {};
    const checked = label !== NO_RELATION && this.schema.labels.some(({ name }) => name === label);
    return checked ? this.rules.whyNot(label, ...this.ends(head, tail)) : "";
  }

  /** The pair's suggestion, unless a change to its mentions has ruled that out. */
  suggestionOf({ key }) {
    const suggestion = this.suggestions.get(key);
    return suggestion && this.rules.fits(suggestion.label, ...this.ends(suggestion.head, suggestion.tail)) ? suggestion : undefined;
  }

  get openSuggestions() {
    const open = this.unjudged.map((pair) => this.suggestionOf(pair));
    return open.filter((suggestion) => suggestion && suggestion.label !== NO_RELATION);
  }

  get mentionsWithSuggestions() {
    return this.annotation.mentions.filter((mention) => suggestedValues(this, mention).length);
  }

  get shownPairs() {
    if (this.unfolded || this.pairs.length <= FOLD_ABOVE) return this.pairs;
    const anchor = this.selectedIds[0];
    const touchesAnchor = (pair) =>
      anchor ? pair.first.id === anchor || pair.second.id === anchor : pair.first === this.currentPair.first;
    return this.pairs.filter((pair) => pair === this.currentPair || touchesAnchor(pair) || this.isRelated(pair));
  }

  isRelated(pair) {
    const { label = NO_RELATION } = this.annotation.label(pair.key) ?? this.suggestionOf(pair) ?? {};
    return label !== NO_RELATION;
  }

  /** The reason to ask for confirmation before submitting, or "". */
  get submitWarning() {
    return submitWarning(this);
  }

  submission() {
    refuseRetired(this);
    // The curator has been warned of any label that is not allowed.
    return { ...this.annotation.content({ rest: this.unjudged }), keep_disallowed: true };
  }

  // Navigation and selection

  goTo(key) {
    this.currentKey = key;
    this.clearSelection();
  }

  /** Goes to a pair whose row was clicked. If the pair was selected, its direction (anchor first) is kept. */
  goToRow(key) {
    const ends = this.selectedIds.length && !this.selectionEdited && this.activePairs.find((each) => pairKey(...each) === key);
    this.goTo(key);
    if (ends) this.selectedIds = ends;
  }

  goToUnjudged() {
    this.currentKey = this.unjudged[0]?.key ?? this.currentKey;
  }

  move(step) {
    if (this.mentionsOnly) {
      const { mentions } = this.annotation;
      const next = this.selectedMention ? mentions[mentions.indexOf(this.selectedMention) + step] : mentions.at(step > 0 ? 0 : -1);
      if (next) this.selectMention(next.id);
    } else if (this.currentPair) {
      this.goTo((this.pairs[this.pairs.indexOf(this.currentPair) + step] ?? this.currentPair).key);
    }
  }

  clearSelection() {
    this.selectedIds = [];
    this.selectionEdited = false;
    this.#justLabelled = [];
  }

  selectMention(id, join = null) {
    this.selectEntity(id, join);
  }

  /** `join` extends the selection: "and" adds this entity, and "to" adds every entity up to this one. */
  selectEntity(id, join = null) {
    const [anchor, ...targets] = this.selectedIds;
    const pairing = anchor && anchor !== id && !this.mentionsOnly && (join || (!targets.length && !this.selectionEdited));
    this.selectionEdited = false;
    this.#justLabelled = [];
    if (!pairing) {
      this.selectedIds = [id];
      return;
    }
    const ids = this.annotation.entities.map((entity) => entity.id);
    const ends = [ids.indexOf(join === "to" ? this.selectedIds.at(-1) : id), ids.indexOf(id)];
    this.selectedIds = [...new Set([anchor, ...targets, ...ids.slice(Math.min(...ends), Math.max(...ends) + 1)])];
    if (this.pairs.some(({ key }) => key === pairKey(anchor, id))) this.currentKey = pairKey(anchor, id);
  }

  selectEdited(id) {
    this.selectedIds = [id];
    this.selectionEdited = true;
    this.#justLabelled = [];
  }

  requireMention() {
    if (!this.selectedMention) throw new InputError("First pick one mention: press its letter, or click it.");
    return this.selectedMention;
  }

  mentionsAt(offset) {
    const mentions = this.annotation.mentions.filter((mention) => overlaps(mention.spans, [offset, offset + 1]));
    return mentions.sort((a, b) => lengthOf(a.spans) - lengthOf(b.spans));
  }

  /** A click in the text selects the shortest mention there, and each further click the next longer one. */
  selectAt(offset, join) {
    const mentions = this.mentionsAt(offset);
    const at = mentions.indexOf(this.selectedMention);
    if (!mentions.length || at >= 0) this.clearSelection();
    if (mentions.length) this.selectMention(mentions[(at + 1) % mentions.length].id, join);
  }

  // Labelling

  /** Labels those of the active pairs that the label can join, and advances. They keep their attributes. */
  label(label) {
    if (!label) return this.#clear();
    const { activePairs } = this;
    if (!activePairs.length) {
      const wholeMention = this.selectedMention && !this.selectionEdited;
      throw new InputError(wholeMention ? "It has no pair left to judge. Pick a second mention." : "There is no pair.");
    }
    const relations = activePairs.flatMap((ids) => {
      const [head, tail] = this.rules.orient(label, ...this.ends(...ids)) ?? [];
      return head ? { ...this.annotation.label(pairKey(...ids)), head: head.id, tail: tail.id, label } : [];
    });
    if (!relations.length) throw new InputError(this.rules.whyNot(label, ...this.ends(...activePairs[0])));
    const keys = relations.map(({ head, tail }) => pairKey(head, tail));
    const last = this.pairs.findLastIndex(({ key }) => keys.includes(key));
    this.giveLabels(relations, () => this.pairs[last + 1] ?? this.pairs[last]);
  }

  /** Sets the relations, goes to the pair that `next()` then gives, and keeps the relations in hand. */
  giveLabels(relations, next) {
    this.annotation.setLabels(relations);
    this.goTo(next()?.key);
    this.#justLabelled = relations.map(({ head, tail }) => pairKey(head, tail));
  }

  #clear() {
    const anchor = !this.selectionEdited && this.selectedMention;
    const cleared = anchor ? this.annotation.mentions.map(({ id }) => [anchor.id, id]) : this.activePairs;
    if (!cleared.length) throw new InputError("There is no pair.");
    this.clearLabels(cleared);
  }

  clearLabels(cleared) {
    const keys = cleared.map((ends) => pairKey(...ends));
    const onwards = this.pairs.slice(this.pairs.findLastIndex(({ key }) => keys.includes(key)));
    // A pair that was listed only for its label leaves the list.
    const next = () => onwards.find((pair) => this.pairs.includes(pair)) ?? this.pairs.at(-1);
    this.giveLabels(
      cleared.map(([head, tail]) => ({ head, tail })),
      next,
    );
  }

  /** Reverses the direction of the relations in hand, where their types allow it. */
  flip() {
    const directed = this.relationsInHand.filter(({ label }) => this.schema.directed.includes(label));
    if (!directed.length) throw new InputError("Only a directed label can be flipped. Give one, or go to a pair that has one.");
    const relations = directed.filter((relation) => this.canFlip(relation));
    if (!relations.length) throw new InputError(this.rules.whyNot(directed[0].label, ...this.ends(directed[0].tail, directed[0].head)));
    this.annotation.setLabels(relations.map((relation) => ({ ...relation, head: relation.tail, tail: relation.head })));
    // Otherwise the selection's order would still show the old direction, and give it to the next label.
    if (this.selectedIds.length === 2) this.clearSelection();
  }

  canFlip({ head, tail, label }) {
    return this.schema.retired?.labels?.includes(label) || this.rules.fits(label, ...this.ends(tail, head));
  }

  /** Accepts these suggested relations, and the attributes that are suggested for these mentions. */
  accept(suggestions = this.openSuggestions, mentions = this.mentionsWithSuggestions) {
    if (!suggestions.length && !mentions.length) throw new InputError("No suggestion is open.");
    this.annotation.setLabels(suggestions);
    for (const mention of mentions)
      this.annotation.update(mention.id, { attributes: withValues(mention.attributes, suggestedValues(this, mention)) }, { amend: true });
    this.#justLabelled = suggestions.length === 1 ? [pairKey(suggestions[0].head, suggestions[0].tail)] : [];
  }

  undo() {
    this.#undoOrRedo(() => this.annotation.undo());
  }

  redo() {
    this.#undoOrRedo(() => this.annotation.redo());
  }

  /** Runs the step, then goes to the pair that it changed, so that the curator sees the change. */
  #undoOrRedo(step) {
    const { labels } = this.annotation.snapshot;
    step();
    this.goTo(this.pairs.find(({ key }) => this.annotation.label(key) !== labels.get(key))?.key ?? this.currentKey);
  }
}
