// Submissions that the server has not yet acknowledged. They survive a reload, and are sent in order until it does.

export class Outbox {
  // The status of the last failure that is worth retrying, or null.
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
    const key = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
    const at = Math.max(Date.now(), (this.items.at(-1)?.at ?? 0) + 1);
    this.shelf.put(key, { key, at, sentence, content });
  }

  drop(item) {
    this.shelf.drop(item.key);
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
    const kept = draft && (await this.api.call("PUT", `sentences/${id}/draft/`, draft));
    return kept && !kept.ok && kept.status !== 409 ? kept : this.api.call("POST", `sentences/${id}/skip/`);
  }

  async #sendAll() {
    for (let item = this.next; item; item = this.next) {
      const { ok, status, body } = await this.#send(item);
      if (ok) this.drop(item);
      else if ([400, 404, 409, 413].includes(status) && body?.detail) this.shelf.put(item.key, { ...item, refusal: body });
      else {
        this.trouble = status;
        return;
      }
    }
    this.trouble = null;
  }
}
