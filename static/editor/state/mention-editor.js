// Drawing mentions, and changing the selected one: its spans, type, concept and attributes. No DOM here.

import { InputError } from "./annotation.js";
import { conceptsOf } from "./entities.js";
import { compare, endOf, overlaps, startOf, toggle, withEdge } from "./spans.js";

export class MentionEditor {
  #lastType;
  // Ids of the mentions drawn here whose type nobody has chosen, and of those whose concept the curator has chosen.
  #guessedTypes = new Set();
  #chosenConcepts = new Set();

  /** `recall(words)` gives the {type, concept} that the curator last gave to those words, if it is known without asking. */
  constructor(controller, recall) {
    this.controller = controller;
    this.annotation = controller.annotation;
    this.text = controller.text;
    this.recall = recall;
    this.#lastType = controller.schema.types[0].name;
  }

  add(span) {
    const trimmed = this.text.trim(span);
    if (!trimmed) return;
    let id = this.annotation.mentions.find(({ spans }) => !compare(spans, [trimmed]))?.id;
    if (!id) {
      id = this.annotation.add({ spans: [trimmed], type: this.#lastType });
      this.#guessedTypes.add(id);
      this.#adoptKnown(id);
    }
    this.controller.selectEdited(id);
    this.controller.goToUnjudged();
  }

  /** Gives the span to the selected mention, or else to the first one under the span, and deletes the others under it. */
  redraw(span) {
    const trimmed = this.text.trim(span);
    if (!trimmed) return;
    const { selectedMention, selectionEdited } = this.controller;
    const under = this.annotation.mentions.filter(({ spans }) => overlaps(spans, trimmed));
    const selected = selectionEdited && !under.includes(selectedMention) ? undefined : selectedMention;
    const survivor = under.find(({ spans }) => !compare(spans, [trimmed])) ?? selected ?? under[0];
    if (!survivor) return this.add(span);
    this.#setSpans(survivor, [trimmed]);
    this.annotation.remove(
      under.filter((each) => each !== survivor).map(({ id }) => id),
      { amend: true },
    );
  }

  togglePart(span) {
    const mention = this.controller.requireMention();
    const trimmed = this.text.trim(span);
    if (trimmed) this.#setSpans(mention, toggle(mention.spans, trimmed, this.text));
  }

  /** Moves the start (edge 0) or the end (edge 1) by one of "words" or "characters". */
  stepEdge(edge, direction, unit) {
    const { spans } = this.controller.requireMention();
    const offset = this.text.step(edge ? endOf(spans) : startOf(spans), edge, direction, unit);
    if (offset === undefined) throw new InputError("It cannot go any further.");
    this.moveEdge(edge, offset);
  }

  moveEdge(edge, offset, options) {
    const mention = this.controller.requireMention();
    this.#setSpans(mention, withEdge(mention.spans, edge, offset), options);
  }

  remove() {
    this.annotation.remove([this.controller.requireMention().id]);
    this.controller.clearSelection();
  }

  setType(type) {
    this.#guessedTypes.delete(this.#change({ type, edited: true }));
    this.#lastType = type;
  }

  /** Gives the next type in the schema's order, and after the last the first. */
  stepType() {
    const mention = this.controller.requireMention();
    const free = this.controller.schema.types.map(({ name }) => name).filter((type) => !this.annotation.hasTwin({ ...mention, type }));
    const next = free[(free.indexOf(mention.type) + 1) % free.length];
    if (!next || next === mention.type) throw new InputError("There is no other type to give it.");
    this.setType(next);
  }

  setConcept(concept) {
    this.#chosenConcepts.add(this.#change({ concept }));
  }

  /** Links every mention of the selected entity. One that names other concepts too keeps those. */
  linkEntity(concept) {
    const { annotation, controller } = this;
    const { id } = controller.requireMention();
    const [entity] = controller.ends(controller.selectedIds[0]);
    // Mentions that are left with no concept stay together as a group.
    const group = annotation.unusedId();
    const relinked = (mention) => {
      const ids = entity.concept
        ? conceptsOf(mention, controller.schema).map((each) => (each === entity.concept ? concept : each))
        : [concept];
      return { concept: [...new Set(ids)].filter(Boolean).join(",") || undefined, group };
    };
    annotation.updateAll(entity.mentions, relinked);
    for (const mention of entity.mentions) this.#chosenConcepts.add(mention.id);
    controller.selectEdited(id);
  }

  setAttributes(attributes) {
    this.#change({ attributes: Object.keys(attributes).length ? attributes : undefined });
  }

  /** Whether anything is left for `adopt` to fill in. */
  isUnsettled(id) {
    return this.#guessedTypes.has(id) || this.#lacksConcept(id);
  }

  /** Gives a mention the type and concept that its words had before, as part of the last undo step. Choices are kept. */
  adopt(id, { type, concept }) {
    const mention = this.annotation.mention(id);
    const offered = this.controller.schema.types.some(({ name }) => name === type);
    const fields = {};
    if (offered && this.#guessedTypes.has(id) && type !== mention.type && !this.annotation.hasTwin({ ...mention, type }))
      fields.type = type;
    if (concept && this.#lacksConcept(id)) fields.concept = concept;
    if (Object.keys(fields).length) this.annotation.update(id, fields, { amend: true });
  }

  /** What the mention's words are elsewhere in this sentence, or else were in the curator's recent work. */
  known(id) {
    const words = this.wordsOf(id);
    const others = this.annotation.mentions.filter((other) => other.id !== id);
    const same = (fold) => others.find((other) => fold(this.wordsOf(other.id)) === fold(words));
    return same(String) ?? same((each) => each.toLowerCase()) ?? this.recall(words);
  }

  wordsOf(id) {
    return this.text.surface(this.annotation.mention(id).spans, " ");
  }

  #adoptKnown(id) {
    this.adopt(id, this.known(id) ?? {});
  }

  #lacksConcept(id) {
    const grouped = this.annotation.entitiesWith(id)[0].mentions.length > 1;
    return !this.annotation.mention(id).concept && !grouped && !this.#chosenConcepts.has(id);
  }

  #change(fields, options) {
    const { id } = this.controller.requireMention();
    this.annotation.update(id, fields, options);
    this.controller.selectEdited(id);
    return id;
  }

  #setSpans(mention, spans, options) {
    if (!spans.length) throw new InputError("A mention cannot be empty. Delete removes it.");
    const moved = Boolean(compare(spans, mention.spans));
    // A concept from the vocabulary belonged to the old words, so it is dropped. A concept that the curator chose is kept.
    // So is any in an abstract, where the mention would otherwise leave its entity.
    const keeps = this.#chosenConcepts.has(mention.id) || !moved || this.controller.schema.unit === "document";
    this.annotation.update(mention.id, { spans, edited: true, concept: keeps ? mention.concept : undefined }, options);
    if (moved) this.#adoptKnown(mention.id);
    this.controller.selectEdited(mention.id);
  }
}
