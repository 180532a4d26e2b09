// The editor controller: the current pair, the selected mentions, and what each action does to the annotation. No DOM here.

import { AnnotationState, InputError, NO_RELATION, pairKey } from "./annotation.js";
import { compare, endOf, lengthOf, overlaps, startOf, toggle, withEdge } from "./spans.js";
import { Text } from "./text.js";

const SOURCE_NAMES = new Map([
  ["model", "the project's model"],
  ["language-model", "the language model"],
]);

// The number of pairs among eight mentions. Above it, the list folds away the pairs that the curator is not working on.
export const FOLD_ABOVE = 28;

export class EditorController {
  // Selected mention ids. The first is the anchor; any others select the pairs from the anchor to each of them.
  selectedIds = [];
  // True after the selected mention is edited: the next letter then starts a new selection, and a digit labels the current pair.
  selectionEdited = false;
  unfolded = false;
  #currentKey = null;
  // Labelling advances to the next pair, so a flip that follows at once must still apply to these pairs.
  #justLabelled = [];
  #chosenConcepts = new Set();

  constructor(sentence, schema) {
    this.sentence = sentence;
    this.schema = schema;
    this.text = new Text(sentence.text);
    this.annotation = new AnnotationState(sentence, { maxMentions: schema.maxMentions });
    this.saved = this.annotation.snapshot;
    // The draft is an undo step, so that undo leads back to what the server has.
    if (sentence.draft) this.annotation.restore(sentence.draft);
    this.suggestions = new Map((sentence.suggestions ?? []).map((each) => [pairKey(each.head, each.tail), each]));
    this.lastType = schema.types[0].name;
    if (sentence.draft) this.#goToUnjudged();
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

  get pairs() {
    return this.mentionsOnly ? [] : this.annotation.pairs;
  }

  get currentPair() {
    return this.pairs.find((pair) => pair.key === this.#currentKey) ?? this.pairs[0];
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
      const others = this.annotation.mentions.filter((mention) => mention.id !== anchor).map(({ id }) => [anchor, id]);
      return others.filter((ends) => this.annotation.label(pairKey(...ends))?.rest ?? !this.annotation.label(pairKey(...ends)));
    }
    if (!this.currentPair) return [];
    const { head = this.currentPair.first.id, tail = this.currentPair.second.id } = this.annotation.label(this.currentPair.key) ?? {};
    return [[head, tail]];
  }

  get openSuggestions() {
    const open = this.unjudged.map((pair) => this.suggestions.get(pair.key));
    return open.filter((suggestion) => suggestion && suggestion.label !== NO_RELATION);
  }

  get shownPairs() {
    if (this.unfolded || this.pairs.length <= FOLD_ABOVE) return this.pairs;
    const anchor = this.selectedIds[0];
    const touchesAnchor = (pair) =>
      anchor ? pair.first.id === anchor || pair.second.id === anchor : pair.first === this.currentPair.first;
    const related = (pair) => {
      const { label = NO_RELATION } = this.annotation.label(pair.key) ?? this.suggestions.get(pair.key) ?? {};
      return label !== NO_RELATION;
    };
    return this.pairs.filter((pair) => pair === this.currentPair || touchesAnchor(pair) || related(pair));
  }

  /** The reason to ask for confirmation before submitting, or "". */
  get submitWarning() {
    const shown = new Set(this.shownPairs);
    const folded = this.unjudged.filter((pair) => !shown.has(pair)).length;
    const open = this.openSuggestions.length;
    if (open) return `${open} ${open > 1 ? "suggestions are" : "suggestion is"} still open`;
    return folded ? `${folded} ${folded > 1 ? "pairs" : "pair"} not judged ${folded > 1 ? "are" : "is"} folded away` : "";
  }

  /** The next sentence is shown before the server answers, so its refusal of a retired type or label would come too late. */
  #refuseRetired() {
    const { types = [], labels = [] } = this.schema.retired ?? {};
    const earlier = [this.sentence, ...(this.sentence.sides ?? [])];
    const had = (list, field, name) => earlier.some((annotation) => annotation[list]?.some((each) => each[field] === name));
    const mention = this.annotation.mentions.find(({ type }) => types.includes(type) && !had("mentions", "type", type));
    if (mention) {
      this.#selectEdited(mention.id);
      throw new InputError(
        `The type “${mention.type}” is retired. Give “${this.text.surface(mention.spans)}” another type (Shift+T), or delete it.`,
      );
    }
    const [key, relation] =
      [...this.annotation.snapshot.labels].find(([, { label }]) => labels.includes(label) && !had("relations", "label", label)) ?? [];
    if (!relation) return;
    this.goTo(key);
    throw new InputError(`The label “${relation.label}” is retired. Give this pair another label.`);
  }

  submission() {
    this.#refuseRetired();
    return this.annotation.content({ rest: this.mentionsOnly ? null : NO_RELATION });
  }

  // Navigation and selection

  goTo(key) {
    this.#currentKey = key;
    this.clearSelection();
  }

  /** Goes to a pair whose row was clicked. If the pair was selected, its direction (anchor first) is kept. */
  goToRow(key) {
    const ends = this.selectedIds.length && !this.selectionEdited && this.activePairs.find((each) => pairKey(...each) === key);
    this.goTo(key);
    if (ends) this.selectedIds = ends;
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

  /** `join` extends the selection: "and" adds this mention, and "to" adds every mention up to this one. */
  selectMention(id, join = null) {
    const [anchor, ...targets] = this.selectedIds;
    const pairing = anchor && anchor !== id && !this.mentionsOnly && (join || (!targets.length && !this.selectionEdited));
    this.selectionEdited = false;
    this.#justLabelled = [];
    if (!pairing) {
      this.selectedIds = [id];
      return;
    }
    const ids = this.annotation.mentions.map((mention) => mention.id);
    const ends = [ids.indexOf(join === "to" ? this.selectedIds.at(-1) : id), ids.indexOf(id)];
    this.selectedIds = [...new Set([anchor, ...targets, ...ids.slice(Math.min(...ends), Math.max(...ends) + 1)])];
    this.#currentKey = pairKey(anchor, id);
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

  /** Labels the active pairs and advances. A null label clears them. */
  label(label) {
    const wholeMention = this.selectedMention && !this.selectionEdited;
    const activePairs = wholeMention && !label ? this.annotation.mentions.map(({ id }) => [this.selectedMention.id, id]) : this.activePairs;
    if (!activePairs.length) throw new InputError(wholeMention ? "All its pairs are judged. Pick a second mention." : "There is no pair.");
    this.annotation.setLabels(activePairs.map(([head, tail]) => ({ head, tail, label })));
    const keys = activePairs.map((ends) => pairKey(...ends));
    this.goTo(this.pairs.findLast((pair) => keys.includes(pair.key))?.key);
    if (label) this.move(1);
    this.#justLabelled = keys;
  }

  /** Reverses the direction of the pairs that were just labelled, or of the active pairs if the curator has since moved. */
  flip() {
    const keys = this.#justLabelled.length ? this.#justLabelled : this.activePairs.map((ends) => pairKey(...ends));
    const relations = keys.map((key) => this.annotation.label(key)).filter((relation) => this.schema.directed.includes(relation?.label));
    if (!relations.length) throw new InputError("Only a directed label can be flipped. Give one, or go to a pair that has one.");
    this.annotation.setLabels(relations.map(({ head, tail, label }) => ({ head: tail, tail: head, label })));
    // Otherwise the selection's order would still show the old direction, and give it to the next label.
    if (this.selectedIds.length === 2) this.clearSelection();
  }

  accept(suggestions = this.openSuggestions) {
    if (!suggestions.length) throw new InputError("No suggestion is open.");
    this.annotation.setLabels(suggestions);
    this.#justLabelled = suggestions.length === 1 ? [pairKey(suggestions[0].head, suggestions[0].tail)] : [];
  }

  // Mentions

  add(span) {
    const trimmed = this.text.trim(span);
    if (!trimmed) return;
    const same = this.annotation.mentions.find(({ spans }) => !compare(spans, [trimmed]));
    this.#selectEdited(same?.id ?? this.annotation.add({ spans: [trimmed], type: this.lastType }));
    this.#goToUnjudged();
  }

  /** Gives the span to the selected mention, or else to the first one under the span, and deletes the others under it. */
  redraw(span) {
    const trimmed = this.text.trim(span);
    if (!trimmed) return;
    const under = this.annotation.mentions.filter(({ spans }) => overlaps(spans, trimmed));
    const selectedIds = this.selectionEdited && !under.includes(this.selectedMention) ? undefined : this.selectedMention;
    const survivor = under.find(({ spans }) => !compare(spans, [trimmed])) ?? selectedIds ?? under[0];
    if (!survivor) return this.add(span);
    this.#setSpans(survivor, [trimmed]);
    this.annotation.remove(
      under.filter((each) => each !== survivor).map(({ id }) => id),
      { amend: true },
    );
  }

  togglePart(span) {
    const mention = this.requireMention();
    const trimmed = this.text.trim(span);
    if (trimmed) this.#setSpans(mention, toggle(mention.spans, trimmed, this.text));
  }

  /** Moves the start (edge 0) or the end (edge 1) by one of "words" or "characters". */
  stepEdge(edge, direction, unit) {
    const { spans } = this.requireMention();
    const offset = this.text.step(edge ? endOf(spans) : startOf(spans), edge, direction, unit);
    if (offset === undefined) throw new InputError("It cannot go any further.");
    this.moveEdge(edge, offset);
  }

  moveEdge(edge, offset, options) {
    const mention = this.requireMention();
    this.#setSpans(mention, withEdge(mention.spans, edge, offset), options);
  }

  remove() {
    this.annotation.remove([this.requireMention().id]);
    this.clearSelection();
  }

  setType(type) {
    const { id } = this.requireMention();
    this.annotation.update(id, { type, edited: true });
    this.lastType = type;
    this.#selectEdited(id);
  }

  setConcept(concept) {
    const { id } = this.requireMention();
    this.annotation.update(id, { concept });
    this.#chosenConcepts.add(id);
    this.#selectEdited(id);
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
    this.goTo(this.pairs.find(({ key }) => this.annotation.label(key) !== labels.get(key))?.key ?? this.#currentKey);
  }

  #setSpans(mention, spans, options) {
    if (!spans.length) throw new InputError("A mention cannot be empty. Delete removes it.");
    // A concept from the vocabulary belonged to the old words, so it is dropped. A concept that the curator chose is kept.
    const keeps = this.#chosenConcepts.has(mention.id) || !compare(spans, mention.spans);
    this.annotation.update(mention.id, { spans, edited: true, concept: keeps ? mention.concept : undefined }, options);
    this.#selectEdited(mention.id);
  }

  requireMention() {
    if (!this.selectedMention) throw new InputError("First pick one mention: press its letter, or click it.");
    return this.selectedMention;
  }

  #selectEdited(id) {
    this.selectedIds = [id];
    this.selectionEdited = true;
    this.#justLabelled = [];
  }

  #goToUnjudged() {
    this.#currentKey = this.unjudged[0]?.key ?? this.#currentKey;
  }
}
