// What the curator is doing with a sentence: the current pair, the picked mentions, and what each action means.

import { compare, endOf, overlaps, sizeOf, startOf, toggle, withEdge } from "./spans.js";
import { Text } from "./text.js";
import { NO_RELATION, Refusal, Work, keyOf } from "./annotation.js";

// Eight mentions. Above this, the pairs that are not at hand fold away.
export const FOLD_ABOVE = 28;

export class Sheet {
  // The first is the mention at hand; with more, the pairs from it to each of the others.
  picked = [];
  // Once the picked mention has been edited, the next letter starts afresh, and a digit means the current pair.
  spent = false;
  unfolded = false;
  #cursor = null;
  // Labelling moves on by itself. Until the curator goes elsewhere, a flip still means these pairs.
  #justLabelled = [];
  #chosenConcepts = new Set();

  constructor(sentence, schema) {
    this.sentence = sentence;
    this.schema = schema;
    this.text = new Text(sentence.text);
    this.work = new Work(sentence, { maxMentions: schema.maxMentions });
    this.saved = this.work.now;
    // As a step of its own, so that undo leads back to what the server has.
    if (sentence.draft) this.work.restore(sentence.draft);
    this.suggestions = new Map((sentence.suggestions ?? []).map((each) => [keyOf(each.head, each.tail), each]));
    this.lastType = schema.types[0].name;
    if (sentence.draft) this.#goToUnjudged();
  }

  get changed() {
    return this.work.now !== this.saved;
  }

  get mentionsOnly() {
    return !this.schema.labels.length;
  }

  get pairs() {
    return this.mentionsOnly ? [] : this.work.pairs;
  }

  get current() {
    return this.pairs.find((pair) => pair.key === this.#cursor) ?? this.pairs[0];
  }

  get selected() {
    return this.picked.length === 1 ? this.work.mention(this.picked[0]) : undefined;
  }

  get unjudged() {
    return this.pairs.filter((pair) => !this.work.label(pair.key));
  }

  /** The pairs that a digit would label now, each as [head, tail]. */
  get aimed() {
    const [anchor, ...targets] = this.picked;
    if (targets.length) return targets.map((target) => [anchor, target]);
    if (anchor && !this.spent && !this.mentionsOnly) {
      const others = this.work.mentions.filter((mention) => mention.id !== anchor).map(({ id }) => [anchor, id]);
      return others.filter((ends) => this.work.label(keyOf(...ends))?.rest ?? !this.work.label(keyOf(...ends)));
    }
    if (!this.current) return [];
    const { head = this.current.first.id, tail = this.current.second.id } = this.work.label(this.current.key) ?? {};
    return [[head, tail]];
  }

  get openSuggestions() {
    const open = this.unjudged.map((pair) => this.suggestions.get(pair.key));
    return open.filter((suggestion) => suggestion && suggestion.label !== NO_RELATION);
  }

  get shownPairs() {
    if (this.unfolded || this.pairs.length <= FOLD_ABOVE) return this.pairs;
    const anchor = this.picked[0];
    const atHand = (pair) =>
      anchor ? pair.first.id === anchor || pair.second.id === anchor : pair.first === this.current.first;
    const related = (pair) => {
      const { label = NO_RELATION } = this.work.label(pair.key) ?? this.suggestions.get(pair.key) ?? {};
      return label !== NO_RELATION;
    };
    return this.pairs.filter((pair) => pair === this.current || atHand(pair) || related(pair));
  }

  /** Why Enter should ask once more, or "". */
  get doubt() {
    const shown = new Set(this.shownPairs);
    const folded = this.unjudged.filter((pair) => !shown.has(pair)).length;
    const open = this.openSuggestions.length;
    if (open) return `${open} ${open > 1 ? "suggestions are" : "suggestion is"} still open`;
    return folded ? `${folded} ${folded > 1 ? "pairs" : "pair"} not judged ${folded > 1 ? "are" : "is"} folded away` : "";
  }

  /** The server refuses a retired type or label that is new to the sentence, so say so while it is on screen. */
  #refuseRetired() {
    const { types = [], labels = [] } = this.schema.retired ?? {};
    const earlier = [this.sentence, ...(this.sentence.sides ?? [])];
    const had = (list, field, name) => earlier.some((work) => work[list]?.some((each) => each[field] === name));
    const mention = this.work.mentions.find(({ type }) => types.includes(type) && !had("mentions", "type", type));
    if (mention) {
      this.#edited(mention.id);
      throw new Refusal(`The type “${mention.type}” is retired. Give “${this.text.surface(mention.spans)}” another type (Shift+T), or delete it.`);
    }
    const [key, relation] = [...this.work.now.labels].find(([, { label }]) => labels.includes(label) && !had("relations", "label", label)) ?? [];
    if (!relation) return;
    this.goTo(key);
    throw new Refusal(`The label “${relation.label}” is retired. Give this pair another label.`);
  }

  submission() {
    this.#refuseRetired();
    return this.work.content({ rest: this.mentionsOnly ? null : NO_RELATION });
  }

  // Moving about

  goTo(key) {
    this.#cursor = key;
    this.letGo();
  }

  /** Goes to one pair by its row. The mention that was picked first stays its head. */
  narrowTo(key) {
    const ends = this.picked.length && !this.spent && this.aimed.find((each) => keyOf(...each) === key);
    this.goTo(key);
    if (ends) this.picked = ends;
  }

  move(step) {
    if (this.mentionsOnly) {
      const { mentions } = this.work;
      const next = this.selected ? mentions[mentions.indexOf(this.selected) + step] : mentions.at(step > 0 ? 0 : -1);
      if (next) this.pick(next.id);
    } else if (this.current) {
      this.goTo((this.pairs[this.pairs.indexOf(this.current) + step] ?? this.current).key);
    }
  }

  letGo() {
    this.picked = [];
    this.spent = false;
    this.#justLabelled = [];
  }

  /** `join` is "and" to add one more target, or "to" to add all up to this one. */
  pick(id, join = null) {
    const [anchor, ...targets] = this.picked;
    const pairing = anchor && anchor !== id && !this.mentionsOnly && (join || (!targets.length && !this.spent));
    this.spent = false;
    this.#justLabelled = [];
    if (!pairing) {
      this.picked = [id];
      return;
    }
    const ids = this.work.mentions.map((mention) => mention.id);
    const ends = [ids.indexOf(join === "to" ? this.picked.at(-1) : id), ids.indexOf(id)];
    this.picked = [...new Set([anchor, ...targets, ...ids.slice(Math.min(...ends), Math.max(...ends) + 1)])];
    this.#cursor = keyOf(anchor, id);
  }

  mentionsAt(offset) {
    const there = this.work.mentions.filter((mention) => overlaps(mention.spans, [offset, offset + 1]));
    return there.sort((a, b) => sizeOf(a.spans) - sizeOf(b.spans));
  }

  /** A click in the text picks the shortest mention there, and each further click the next longer one. */
  pickAt(offset, join) {
    const there = this.mentionsAt(offset);
    const at = there.indexOf(this.selected);
    if (!there.length || at >= 0) this.letGo();
    if (there.length) this.pick(there[(at + 1) % there.length].id, join);
  }

  // Labelling

  /** Gives the aimed pairs a label and goes on, or with null clears them. */
  label(label) {
    const fan = this.selected && !this.spent;
    const aimed = fan && !label ? this.work.mentions.map(({ id }) => [this.selected.id, id]) : this.aimed;
    if (!aimed.length) throw new Refusal(fan ? "All its pairs are judged. Pick a second mention." : "There is no pair.");
    this.work.judge(aimed.map(([head, tail]) => ({ head, tail, label })));
    const keys = aimed.map((ends) => keyOf(...ends));
    this.goTo(this.pairs.findLast((pair) => keys.includes(pair.key))?.key);
    if (label) this.move(1);
    this.#justLabelled = keys;
  }

  /** Turns round the pairs that were just labelled or, once the curator has gone elsewhere, the pairs there. */
  flip() {
    const keys = this.#justLabelled.length ? this.#justLabelled : this.aimed.map((ends) => keyOf(...ends));
    const relations = keys.map((key) => this.work.label(key)).filter((relation) => this.schema.directed.includes(relation?.label));
    if (!relations.length) throw new Refusal("Only a directed label can be flipped. Give one, or go to a pair that has one.");
    this.work.judge(relations.map(({ head, tail, label }) => ({ head: tail, tail: head, label })));
    // Or the picked order would go on showing, and giving, the old direction.
    if (this.picked.length === 2) this.letGo();
  }

  accept(suggestions = this.openSuggestions) {
    if (!suggestions.length) throw new Refusal("No suggestion is open.");
    this.work.judge(suggestions);
    this.#justLabelled = suggestions.length === 1 ? [keyOf(suggestions[0].head, suggestions[0].tail)] : [];
  }

  // Mentions

  add(span) {
    const tidy = this.text.tidy(span);
    if (!tidy) return;
    const same = this.work.mentions.find(({ spans }) => !compare(spans, [tidy]));
    this.#edited(same?.id ?? this.work.add({ spans: [tidy], type: this.lastType }));
    this.#goToUnjudged();
  }

  /** The picked mention, or else the first one under the span, takes the span, and the others under it go. */
  redraw(span) {
    const tidy = this.text.tidy(span);
    if (!tidy) return;
    const under = this.work.mentions.filter(({ spans }) => overlaps(spans, tidy));
    const picked = this.spent && !under.includes(this.selected) ? undefined : this.selected;
    const heir = under.find(({ spans }) => !compare(spans, [tidy])) ?? picked ?? under[0];
    if (!heir) return this.add(span);
    this.#reshape(heir, [tidy]);
    this.work.remove(under.filter((each) => each !== heir).map(({ id }) => id), { amend: true });
  }

  togglePart(span) {
    const mention = this.#mentionAtHand();
    const tidy = this.text.tidy(span);
    if (tidy) this.#reshape(mention, toggle(mention.spans, tidy, this.text));
  }

  /** Moves the start (edge 0) or the end (edge 1) by one of "words" or "characters". */
  nudge(edge, direction, unit) {
    const { spans } = this.#mentionAtHand();
    const offset = this.text.step(edge ? endOf(spans) : startOf(spans), edge, direction, unit);
    if (offset === undefined) throw new Refusal("It cannot go any further.");
    this.moveEdge(edge, offset);
  }

  moveEdge(edge, offset, options) {
    const mention = this.#mentionAtHand();
    this.#reshape(mention, withEdge(mention.spans, edge, offset), options);
  }

  remove() {
    this.work.remove([this.#mentionAtHand().id]);
    this.letGo();
  }

  setType(type) {
    const { id } = this.#mentionAtHand();
    this.work.update(id, { type, edited: true });
    this.lastType = type;
    this.#edited(id);
  }

  setConcept(concept) {
    const { id } = this.#mentionAtHand();
    this.work.update(id, { concept });
    this.#chosenConcepts.add(id);
    this.#edited(id);
  }

  undo() {
    this.#travel(() => this.work.undo());
  }

  redo() {
    this.#travel(() => this.work.redo());
  }

  /** Goes to the pair that the step changed, so that it can be seen and labelled again. */
  #travel(step) {
    const { labels } = this.work.now;
    step();
    this.goTo(this.pairs.find(({ key }) => this.work.label(key) !== labels.get(key))?.key ?? this.#cursor);
  }

  #reshape(mention, spans, options) {
    if (!spans.length) throw new Refusal("A mention cannot be empty. Delete removes it.");
    // The vocabulary's concept was for other words. One that the curator chose stays.
    const keeps = this.#chosenConcepts.has(mention.id) || !compare(spans, mention.spans);
    this.work.update(mention.id, { spans, edited: true, concept: keeps ? mention.concept : undefined }, options);
    this.#edited(mention.id);
  }

  #mentionAtHand() {
    if (!this.selected) throw new Refusal("First pick one mention: press its letter, or click it.");
    return this.selected;
  }

  #edited(id) {
    this.picked = [id];
    this.spent = true;
    this.#justLabelled = [];
  }

  #goToUnjudged() {
    this.#cursor = this.unjudged[0]?.key ?? this.#cursor;
  }
}
