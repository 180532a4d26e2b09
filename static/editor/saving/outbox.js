// Submissions that the server has not yet acknowledged. They survive a reload, and are sent in order until it does.

import { isRefusal, randomId } from "../api.js";

export class Outbox {
  // The response to the last failure that is worth retrying, or null.
  lastFailure = null;
  #flushing = null;

  constructor(store, api) {
    this.store = store;
    this.api = api;
  }

  get items() {
    return this.store.all().sort((a, b) => a.at - b.at);
  }

  /** `content` is the submission, or null for a skip. */
  add(sentence, content) {
    // An idempotency key, so that resending after a lost response makes no duplicate.
    const key = randomId();
    const at = Math.max(Date.now(), (this.items.at(-1)?.at ?? 0) + 1);
    this.store.put(key, { key, at, sentence, content });
  }

  drop(item) {
    this.store.drop(item.key);
  }

  /** Clears the refusals that may be temporary, such as "project archived". Conflicts stay for the curator to resolve. */
  retry() {
    for (const { refusal, ...item } of this.items) if (refusal && !refusal.current) this.store.put(item.key, item);
  }

  /** Drops a refused item. Later revisions of its sentence are renumbered to take its place, so they meet the same conflict. */
  discard(item) {
    this.drop(item);
    const onTop = ({ sentence, content }) => sentence.id === item.sentence.id && content?.revision > item.content?.revision;
    for (const each of this.items.filter(onTop)) {
      this.store.put(each.key, { ...each, content: { ...each.content, revision: each.content.revision - 1 } });
    }
  }

  flush() {
    this.#flushing ??= this.#sendAll().finally(() => (this.#flushing = null));
    return this.#flushing;
  }

  /** The next item to send. A refused item blocks the later ones for its sentence, which were made on top of it. */
  get next() {
    const { items } = this;
    const held = new Set(items.filter((item) => item.refusal).map((item) => item.sentence.id));
    return items.find((item) => !held.has(item.sentence.id));
  }

  async #send({ sentence: { id, draft }, content, key }) {
    if (content) return this.api.call("PUT", `sentences/${id}/annotation/`, { ...content, key });
    const { comment, unsure, attributes, attributes_seen } = draft ?? {};
    return this.api.call("POST", `sentences/${id}/skip/`, draft ? { comment, unsure, attributes, attributes_seen } : undefined);
  }

  async #sendAll() {
    for (let item = this.next; item; item = this.next) {
      const answer = await this.#send(item);
      if (answer.ok) this.drop(item);
      else if (isRefusal(answer)) {
        // Another tab may have sent it too, and the curator may have settled it there.
        if (this.store.get(item.key)) this.store.put(item.key, { ...item, refusal: answer.body });
      } else {
        this.lastFailure = answer;
        return;
      }
    }
    this.lastFailure = null;
  }
}
