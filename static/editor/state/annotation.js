// The annotation state of one sentence or abstract: its mentions, labels and note, and its paper's attributes, with undo and redo.
// No DOM here.

import { sameValues } from "./attributes.js";
import { entitiesOf, holds, inTextOrder, successors, withGroupHeads } from "./entities.js";
import { compare } from "./spans.js";

export const NO_RELATION = "no-relation";
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
// An abstract can have more entities than there are letters, so there y and z only begin keys of two letters.
const DOCUMENT_LETTERS = [...LETTERS.slice(0, -2), ...LETTERS.slice(-2).flatMap((first) => LETTERS.map((second) => first + second))];

export const pairKey = (first, second) => JSON.stringify([first, second].sort());

/** Attributes with these [name, value] changes. A value that is undefined unsets its attribute. */
export const withValues = (attributes, changes) =>
  Object.fromEntries(Object.entries({ ...attributes, ...Object.fromEntries(changes) }).filter(([, value]) => value));

/** An action that cannot be carried out. The message is shown to the curator. */
export class InputError extends Error {}

export class AnnotationState {
  // Called with the `successors` of the entities, once mentions have changed.
  onEntitiesChange = () => {};
  #undoStack = [];
  #redoStack = [];
  #entities = new WeakMap();
  #pairs = new WeakMap();
  #letters = new Map();
  #ids = new Set();
  #lostLabels = [];
  #servedAttributes;

  constructor(content, schema) {
    this.schema = schema;
    this.#servedAttributes = content.attributes ?? {};
    this.#moveTo({ ...this.#snapshotOf(content), attributes: this.#servedAttributes });
  }

  #snapshotOf({ mentions, relations = [], unsure = false, comment = "" }) {
    const labels = new Map(relations.map((relation) => [pairKey(relation.head, relation.tail), relation]));
    return { mentions: mentions.toSorted(inTextOrder), labels, unsure, comment };
  }

  #moveTo(snapshot) {
    const before = this.snapshot;
    this.snapshot = snapshot;
    if (snapshot.mentions === before?.mentions) return;
    for (const { id } of snapshot.mentions) this.#ids.add(id);
    this.#assignLetters(before ? this.#entitiesOf(before.mentions) : []);
  }

  /** Entities keep their letters, and one that continues another under a new id inherits its letter. */
  #assignLetters(before) {
    const keys = this.schema.unit === "document" ? DOCUMENT_LETTERS : LETTERS;
    const staying = new Set(before.map(({ id }) => id).filter((id) => this.entity(id)));
    const inUse = new Set([...staying].map((id) => this.letter(id)));
    const inherited = new Map([...successors(before, this.entities)].map(([old, id]) => [id, this.letter(old)]));
    const fresh = this.entities.filter(({ id }) => !staying.has(id));
    const claim = (id, letter) => letter && !inUse.has(letter) && inUse.add(letter) && this.#letters.set(id, letter);
    for (const { id } of fresh.filter(({ id }) => !claim(id, inherited.get(id)) && !claim(id, this.letter(id)))) {
      // A deleted entity's letter is reused last, as undo may bring the entity back.
      const given = new Set(this.#letters.values());
      if (!claim(id, keys.find((each) => !given.has(each)) ?? keys.find((each) => !inUse.has(each)))) this.#letters.set(id, "");
    }
  }

  get mentions() {
    return this.snapshot.mentions;
  }

  /** What pairs join. In a sentence, each mention is an entity with the mention's id. */
  get entities() {
    return this.#entitiesOf(this.mentions);
  }

  #entitiesOf(mentions) {
    if (!this.#entities.has(mentions)) this.#entities.set(mentions, entitiesOf(mentions, this.schema));
    return this.#entities.get(mentions);
  }

  /** Every two entities, whether or not they can have a label, and each entity that has a label with itself. */
  get pairs() {
    const { entities } = this;
    if (!this.#pairs.has(entities)) {
      const pairs = entities.flatMap((first, index) =>
        entities.slice(index).map((second) => ({ key: pairKey(first.id, second.id), first, second })),
      );
      this.#pairs.set(entities, pairs);
    }
    return this.#pairs.get(entities).filter(({ key, first, second }) => first !== second || this.label(key));
  }

  get canUndo() {
    return this.#undoStack.length > 0;
  }

  get canRedo() {
    return this.#redoStack.length > 0;
  }

  mention(id) {
    return this.mentions.find((mention) => mention.id === id);
  }

  entity(id) {
    return this.entities.find((entity) => entity.id === id);
  }

  entitiesWith(mentionId) {
    return this.entities.filter((entity) => holds(entity, mentionId));
  }

  /** The letter of the entity with this id. */
  letter(id) {
    return this.#letters.get(id);
  }

  label(key) {
    return this.snapshot.labels.get(key);
  }

  /** Makes a new snapshot, as one undo step. With `amend`, the change joins the previous step. */
  change(fields, { amend = false } = {}) {
    if (!amend) {
      this.#undoStack.push(this.snapshot);
      this.#redoStack = [];
    }
    this.#moveTo({ ...this.snapshot, ...fields });
  }

  undo() {
    if (!this.canUndo) throw new InputError("There is nothing to undo.");
    this.#redoStack.push(this.snapshot);
    this.#moveTo(this.#undoStack.pop());
  }

  redo() {
    if (!this.canRedo) throw new InputError("There is nothing to redo.");
    this.#undoStack.push(this.snapshot);
    this.#moveTo(this.#redoStack.pop());
  }

  /** Of the paper's attributes, only those that `content` changed are taken. The others may have been set since. */
  restore(content) {
    const { attributes: now } = this.snapshot;
    const [wanted, seen] = [content.attributes ?? now, (content.attributes && content.attributes_seen) ?? now];
    const changes = Object.keys({ ...wanted, ...seen }).flatMap((name) => (wanted[name] === seen[name] ? [] : [[name, wanted[name]]]));
    this.change({ ...this.#snapshotOf(content), attributes: changes.length ? withValues(now, changes) : now });
  }

  /** Sets the label and the attributes of each relation's pair. A relation with no label clears its pair. */
  setLabels(relations, options) {
    const labels = new Map(this.snapshot.labels);
    for (const { head, tail, label, attributes = {} } of relations) {
      const described = label !== NO_RELATION && Object.keys(attributes).length > 0;
      if (label) labels.set(pairKey(head, tail), { head, tail, label, ...(described && { attributes }) });
      else labels.delete(pairKey(head, tail));
    }
    this.change({ labels }, options);
  }

  unusedId() {
    let number = 1;
    while (this.#ids.has(`m${number}`)) number += 1;
    this.#ids.add(`m${number}`);
    return `m${number}`;
  }

  add(fields) {
    const { maxMentions } = this.schema;
    if (this.mentions.length >= maxMentions) throw new InputError(`There can be at most ${maxMentions} mentions.`);
    const mention = { edited: true, ...fields, id: this.unusedId() };
    this.#setMentions(this.#mentionsWith(mention));
    return mention.id;
  }

  update(id, fields, options) {
    this.#setMentions(this.#mentionsWith({ ...this.mention(id), ...fields }), options);
  }

  /** Gives several mentions their `fieldsOf(mention)` at once, so that their entity's labels follow them. */
  updateAll(mentions, fieldsOf, options) {
    this.#setMentions(
      this.mentions.map((mention) => (mentions.includes(mention) ? { ...mention, ...fieldsOf(mention) } : mention)),
      options,
    );
  }

  remove(ids, options) {
    this.#setMentions(
      this.mentions.filter(({ id }) => !ids.includes(id)),
      options,
    );
  }

  /** Labels follow their entities. Where two pairs become one, a relation outranks no-relation, and else the unmoved label stays. */
  #setMentions(given, options) {
    const edited = given.filter((mention) => !this.mentions.includes(mention)).map(({ id }) => id);
    const mentions = withGroupHeads(
      given.map((mention) => (edited.includes(mention.id) ? this.#withConceptDetails(mention) : mention)),
      this.schema,
    );
    const next = successors(this.entities, this.#entitiesOf(mentions), edited);
    const moves = ({ head, tail }) => next.get(head) !== head || next.get(tail) !== tail;
    const rank = (relation) => 2 * (relation.label === NO_RELATION) + moves(relation);
    const labels = new Map();
    for (const relation of [...this.snapshot.labels.values()].sort((a, b) => rank(a) - rank(b))) {
      const moved = moves(relation) ? { ...relation, head: next.get(relation.head), tail: next.get(relation.tail) } : relation;
      const key = pairKey(moved.head, moved.tail);
      const stillPair = moved.head && moved.tail && (moved.head !== moved.tail || relation.head === relation.tail);
      if (stillPair && !labels.has(key)) labels.set(key, moved);
      else if (!relation.rest && !(stillPair && this.#sayTheSame(labels.get(key), moved)))
        this.#lostLabels.push({ label: relation.label, ends: [this.entity(relation.head), this.entity(relation.tail)] });
    }
    this.change({ mentions, labels }, options);
    this.onEntitiesChange(next);
  }

  /** What a file said about a list of concepts belongs to that list, and not to the mention. */
  #withConceptDetails(mention) {
    const old = this.mention(mention.id);
    if (old?.concept === mention.concept) return mention;
    const { parts, single_concept, ...plain } = mention;
    const isSingle = this.mentions.some((each) => each.single_concept && each.concept === mention.concept);
    return { ...(old ? plain : mention), ...(isSingle && { single_concept: true }) };
  }

  #sayTheSame(a, b) {
    const sameWay = a.head === b.head || !this.schema.directed.includes(a.label);
    return a.label === b.label && sameWay && sameValues(this.schema, "relation", a.attributes, b.attributes);
  }

  /** The labels that changes of mentions have removed since the last call, each as {label, ends}. */
  takeLostLabels() {
    return this.#lostLabels.splice(0);
  }

  /** Whether another mention has these spans and this type. */
  hasTwin({ id, spans, type }) {
    return this.mentions.some((other) => other.id !== id && other.type === type && !compare(other.spans, spans));
  }

  #mentionsWith(mention) {
    if (this.hasTwin(mention)) throw new InputError("That is a mention already.");
    return [...this.mentions.filter((other) => other.id !== mention.id), mention].sort(inTextOrder);
  }

  /** The annotation as the API takes it. Each of the `rest` pairs gets no-relation, with the `rest` flag. */
  content({ rest = [] } = {}) {
    const filled = new Map(
      rest.map(({ key, first, second }) => [key, { head: first.id, tail: second.id, label: NO_RELATION, rest: true }]),
    );
    const relations = this.pairs.flatMap(({ key }) => this.label(key) ?? filled.get(key) ?? []);
    const { mentions, unsure, comment, attributes } = this.snapshot;
    // Another sentence may have changed the paper's attributes since this one was served, so only changes made here are saved.
    const paper = attributes !== this.#servedAttributes && { attributes, attributes_seen: this.#servedAttributes };
    return { mentions, relations, unsure, comment, ...paper };
  }
}
