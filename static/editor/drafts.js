// Unfinished work: in this browser at once, and on the server a moment later, where it also keeps the claim alive.

const PAUSE = 600;

export class Drafts {
  trouble = null;
  // Sentences that were submitted from elsewhere while they were being edited here.
  stale = new Set();
  #unsent = new Set();
  #timer;

  constructor(shelf, api, onChange) {
    this.shelf = shelf;
    this.api = api;
    this.onChange = onChange;
    for (const { id } of shelf.all()) this.#unsent.add(id);
  }

  get pending() {
    return this.#unsent.size > 0;
  }

  keep(id, content) {
    this.shelf.put(id, { id, content });
    this.#unsent.add(id);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), PAUSE);
  }

  forget(id) {
    this.shelf.drop(id);
    this.#unsent.delete(id);
    this.stale.delete(id);
  }

  /** The sentence with what was left unsent here, which is newer than any draft that the server has. */
  onto(sentence) {
    const { content } = this.shelf.get(sentence.id) ?? {};
    return content ? { ...sentence, draft: content, revision: content.revision } : sentence;
  }

  async flush() {
    this.trouble = null;
    for (const id of [...this.#unsent]) {
      const { content } = this.shelf.get(id) ?? {};
      const { ok, status } = content ? await this.api.call("PUT", `sentences/${id}/draft/`, content) : { ok: true };
      const edited = () => this.shelf.get(id) && JSON.stringify(this.shelf.get(id).content) !== JSON.stringify(content);
      if (status === 409 && this.shelf.get(id)) this.stale.add(id);
      if (!ok && ![404, 409].includes(status)) this.trouble = status;
      else if (!edited()) {
        this.shelf.drop(id);
        this.#unsent.delete(id);
      }
    }
    this.onChange();
  }
}
