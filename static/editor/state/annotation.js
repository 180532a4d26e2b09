// The annotation state of one sentence: its mentions, labels and note, and its paper's attributes, with undo and redo.
// No DOM here.

import { compare } from "./spans.js";

export const NO_RELATION = "no-relation";
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

export const pairKey = (first, second) => JSON.stringify([first, second].sort());
const inTextOrder = (a, b) => compare(a.spans, b.spans) || (a.type < b.type ? -1 : 1);

/** Attributes with these [name, value] changes. A value that is undefined unsets its attribute. */
export const withValues = (attributes, changes) =>
  Object.fromEntries(Object.entries({ ...attributes, ...Object.fromEntries(changes) }).filter(([, value]) => value));

/** An action that cannot be carried out. The message is shown to the curator. */
export class InputError extends Error {}

export class AnnotationState {
  #undoStack = [];
  #redoStack = [];
  #pairs = new WeakMap();
  #letters = new Map();
  #ids = new Set();
  #servedAttributes;

  constructor(content, { maxMentions = Infinity } = {}) {
    this.maxMentions = maxMentions;
    this.#servedAttributes = content.attributes ?? {};
    this.snapshot = { ...this.#snapshotOf(content), attributes: this.#servedAttributes };
  }

  #snapshotOf({ mentions, relations = [], unsure = false, comment = "" }) {
    const ordered = mentions.toSorted(inTextOrder);
    for (const mention of ordered) this.#assignLetter(mention.id, ordered);
    const labels = new Map(relations.map((relation) => [pairKey(relation.head, relation.tail), relation]));
    return { mentions: ordered, labels, unsure, comment };
  }

  #assignLetter(id, mentions) {
    this.#ids.add(id);
    if (this.#letters.has(id)) return;
    // A deleted mention's letter is reused last, as undo may bring the mention back.
    const given = new Set(this.#letters.values());
    const inUse = new Set(mentions.map((mention) => this.#letters.get(mention.id)));
    this.#letters.set(id, LETTERS.find((each) => !given.has(each)) ?? LETTERS.find((each) => !inUse.has(each)) ?? "");
  }

  get mentions() {
    return this.snapshot.mentions;
  }

  /** Every two mentions, whether or not they can have a label. */
  get pairs() {
    const { mentions } = this;
    if (!this.#pairs.has(mentions)) {
      const pairs = mentions.flatMap((first, index) =>
        mentions.slice(index + 1).map((second) => ({ key: pairKey(first.id, second.id), first, second })),
      );
      this.#pairs.set(mentions, pairs);
    }
    return this.#pairs.get(mentions);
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
    this.snapshot = { ...this.snapshot, ...fields };
  }

  undo() {
    if (!this.canUndo) throw new InputError("There is nothing to undo.");
    this.#redoStack.push(this.snapshot);
    this.snapshot = this.#undoStack.pop();
  }

  redo() {
    if (!this.canRedo) throw new InputError("There is nothing to redo.");
    this.#undoStack.push(this.snapshot);
    this.snapshot = this.#redoStack.pop();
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
    if (this.mentions.length >= this.maxMentions) throw new InputError(`A sentence can have ${this.maxMentions} mentions.`);
    const mention = { edited: true, ...fields, id: this.unusedId() };
    this.change({ mentions: this.#mentionsWith(mention) });
    this.#assignLetter(mention.id, this.mentions);
    return mention.id;
  }

  update(id, fields, options) {
    this.change({ mentions: this.#mentionsWith({ ...this.mention(id), ...fields }) }, options);
  }

  remove(ids, options) {
    const stays = (id) => !ids.includes(id);
    const labels = new Map([...this.snapshot.labels].filter(([, { head, tail }]) => stays(head) && stays(tail)));
    this.change({ mentions: this.mentions.filter((mention) => stays(mention.id)), labels }, options);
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
