// Submissions that the server has not yet acknowledged. They survive a reload, and are sent in order until it does.

import { isRefusal, randomId } from "../api.js";

export class Outbox {
  // The answer to the last failure that is worth retrying, or null.
  trouble = null;
  #flushing = null;

  constructor(shelf, api) {
    this.shelf = shelf;
    this.api = api;
  }

  get items() {
    return this.shelf.all().sort((a, b) => a.at - b.at);
  }

  /** `content` is the submission, or null for a skip. */
  add(sentence, content) {
    // The server saves one key once, so sending again after a lost answer makes no duplicate.
    const key = randomId();
    const at = Math.max(Date.now(), (this.items.at(-1)?.at ?? 0) + 1);
    this.shelf.put(key, { key, at, sentence, content });
  }

  drop(item) {
    this.shelf.drop(item.key);
  }

  /** Forgets the refusals that may have passed, such as that of an archived project. A conflict needs the curator. */
  retry() {
    for (const { refusal, ...item } of this.items) if (refusal && !refusal.current) this.shelf.put(item.key, item);
  }

  /** Drops a refused item. What was made on top of it is sent in its place, and so meets the same conflict. */
  discard(item) {
    this.drop(item);
    const onTop = ({ sentence, content }) => sentence.id === item.sentence.id && content?.revision > item.content?.revision;
    for (const each of this.items.filter(onTop)) {
      this.shelf.put(each.key, { ...each, content: { ...each.content, revision: each.content.revision - 1 } });
    }
  }

  flush() {
    this.#flushing ??= this.#sendAll().finally(() => (this.#flushing = null));
    return this.#flushing;
  }

  /** One that needs the curator holds back the later ones for its sentence, which were made on top of it. */
  get next() {
    const { items } = this;
    const held = new Set(items.filter((item) => item.refusal).map((item) => item.sentence.id));
    return items.find((item) => !held.has(item.sentence.id));
  }

  async #send({ sentence: { id, draft }, content, key }) {
    if (content) return this.api.call("PUT", `sentences/${id}/annotation/`, { ...content, key });
    return this.api.call("POST", `sentences/${id}/skip/`, draft ? { comment: draft.comment, unsure: draft.unsure } : undefined);
  }

  async #sendAll() {
    for (let item = this.next; item; item = this.next) {
      const answer = await this.#send(item);
      if (answer.ok) this.drop(item);
      else if (isRefusal(answer)) {
        // Another tab may have sent it too, and the curator may have settled it there.
        if (this.shelf.get(item.key)) this.shelf.put(item.key, { ...item, refusal: answer.body });
      } else {
        this.trouble = answer;
        return;
      }
    }
    this.trouble = null;
  }
}
