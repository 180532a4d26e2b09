// The mentions and labels of one sentence, with undo. It knows nothing of the page, or of what is selected.

import { compare } from "./spans.js";

export const NO_RELATION = "no-relation";
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

export const keyOf = (first, second) => JSON.stringify([first, second].sort());
const inTextOrder = (a, b) => compare(a.spans, b.spans) || (a.type < b.type ? -1 : 1);

/** A change that cannot be made. Its message is for the curator. */
export class Refusal extends Error {}

export class Work {
  #past = [];
  #future = [];
  #pairs = new WeakMap();
  #letters = new Map();
  #ids = new Set();

  constructor(content, { maxMentions = Infinity } = {}) {
    this.maxMentions = maxMentions;
    this.now = this.#read(content);
  }

  #read({ mentions, relations = [], unsure = false, comment = "" }) {
    const ordered = mentions.toSorted(inTextOrder);
    for (const mention of ordered) this.#name(mention.id, ordered);
    const labels = new Map(relations.map((relation) => [keyOf(relation.head, relation.tail), relation]));
    return { mentions: ordered, labels, unsure, comment };
  }

  #name(id, mentions) {
    this.#ids.add(id);
    if (this.#letters.has(id)) return;
    // A deleted mention's letter is given out again only when there is no other, as undo may bring it back.
    const given = new Set(this.#letters.values());
    const inUse = new Set(mentions.map((mention) => this.#letters.get(mention.id)));
    this.#letters.set(id, LETTERS.find((each) => !given.has(each)) ?? LETTERS.find((each) => !inUse.has(each)) ?? "");
  }

  get mentions() {
    return this.now.mentions;
  }

  get pairs() {
    const { mentions } = this;
    if (!this.#pairs.has(mentions)) {
      const pairs = mentions.flatMap((first, index) =>
        mentions.slice(index + 1).map((second) => ({ key: keyOf(first.id, second.id), first, second })),
      );
      this.#pairs.set(mentions, pairs);
    }
    return this.#pairs.get(mentions);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  mention(id) {
    return this.mentions.find((mention) => mention.id === id);
  }

  letter(id) {
    return this.#letters.get(id);
  }

  label(key) {
    return this.now.labels.get(key);
  }

  /** One step of undo. With `amend`, it joins the last step. */
  change(fields, { amend = false } = {}) {
    if (!amend) {
      this.#past.push(this.now);
      this.#future = [];
    }
    this.now = { ...this.now, ...fields };
  }

  undo() {
    if (!this.canUndo) throw new Refusal("There is nothing to undo.");
    this.#future.push(this.now);
    this.now = this.#past.pop();
  }

  redo() {
    if (!this.canRedo) throw new Refusal("There is nothing to redo.");
    this.#past.push(this.now);
    this.now = this.#future.pop();
  }

  restore(content) {
    this.change(this.#read(content));
  }

  /** A relation with no label clears its pair. */
  judge(relations, options) {
    const labels = new Map(this.now.labels);
    for (const { head, tail, label } of relations) {
      if (label) labels.set(keyOf(head, tail), { head, tail, label });
      else labels.delete(keyOf(head, tail));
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
    if (this.mentions.length >= this.maxMentions) throw new Refusal(`A sentence can have ${this.maxMentions} mentions.`);
    const mention = { edited: true, ...fields, id: this.unusedId() };
    this.change({ mentions: this.#with(mention) });
    this.#name(mention.id, this.mentions);
    return mention.id;
  }

  update(id, fields, options) {
    this.change({ mentions: this.#with({ ...this.mention(id), ...fields }) }, options);
  }

  remove(ids, options) {
    const stays = (id) => !ids.includes(id);
    const labels = new Map([...this.now.labels].filter(([, { head, tail }]) => stays(head) && stays(tail)));
    this.change({ mentions: this.mentions.filter((mention) => stays(mention.id)), labels }, options);
  }

  #with(mention) {
    const others = this.mentions.filter((other) => other.id !== mention.id);
    if (others.some((other) => other.type === mention.type && !compare(other.spans, mention.spans))) {
      throw new Refusal("That is a mention already.");
    }
    return [...others, mention].sort(inTextOrder);
  }

  /** In the API's shape. With `rest`, each pair that is not judged gets that label, and is marked as having got it so. */
  content({ rest = null } = {}) {
    const relations = this.pairs.flatMap(
      ({ key, first, second }) =>
        this.label(key) ?? (rest ? { head: first.id, tail: second.id, label: rest, rest: true } : []),
    );
    return { mentions: this.mentions, relations, unsure: this.now.unsure, comment: this.now.comment };
  }
}
