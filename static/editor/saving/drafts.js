// Unfinished work: in this browser at once, and on the server a moment later, where it also keeps the claim alive.
// Each tab has drafts of its own, here and on the server, so that no tab overwrites another's.

import { isRefusal, randomId } from "../api.js";

const PAUSE = 600;

// A draft that was stored before drafts had tabs has none.
const keyOf = ({ id, tab }) => (tab ? `${id}:${tab}` : String(id));

export class Drafts {
  tab = randomId();
  // This tab's, and those that were here when it opened, whose tab may have been closed.
  #unsent = new Set();
  // The last answer for each draft that the server did not take.
  #failures = new Map();
  // For each sentence, the latest revision that is known to have been replaced from elsewhere.
  #replaced = new Map();
  #sending = Promise.resolve();
  #timer;

  constructor(shelf, api, onChange) {
    this.shelf = shelf;
    this.api = api;
    this.onChange = onChange;
    for (const draft of shelf.all()) this.#unsent.add(keyOf(draft));
  }

  /** Oldest first. Another tab may have sent some since. */
  get unsent() {
    const drafts = [...this.#unsent].map((key) => this.shelf.get(key)).filter(Boolean);
    return drafts.map((draft) => ({ ...draft, failure: this.#failures.get(keyOf(draft)) })).sort(byTime);
  }

  /** The answer to a draft that is worth sending again, or null. */
  get trouble() {
    return this.unsent.find(({ failure }) => failure && !isRefusal(failure))?.failure ?? null;
  }

  get refused() {
    return this.unsent.filter(({ failure }) => failure && isRefusal(failure));
  }

  /** Whether the sentence was submitted from elsewhere while it was being edited here. */
  isStale({ id, revision }) {
    return revision <= (this.#replaced.get(id) ?? -1);
  }

  keep({ id, text }, content) {
    const draft = { id, text, tab: this.tab, at: Date.now(), content };
    this.shelf.put(keyOf(draft), draft);
    this.#unsent.add(keyOf(draft));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), PAUSE);
  }

  /** Only this tab's draft of the sentence. */
  forget(id) {
    this.discard({ id, tab: this.tab });
  }

  discard(draft) {
    this.shelf.drop(keyOf(draft));
    this.#unsent.delete(keyOf(draft));
    this.#failures.delete(keyOf(draft));
  }

  /** The sentence with what was left unsent here, which is newer than any draft that the server has. */
  onto(sentence) {
    const draft = this.unsent.findLast(({ id }) => id === sentence.id);
    // A draft that another tab left must not hide what has been submitted since.
    if (!draft || (draft.tab !== this.tab && draft.content.revision < sentence.revision)) return sentence;
    return { ...sentence, draft: draft.content, revision: draft.content.revision };
  }

  /** One request at a time, so that an older draft cannot arrive after a newer one. */
  flush() {
    this.#sending = this.#sending.then(async () => {
      for (const draft of this.unsent) await this.#send(keyOf(draft));
      this.onChange();
    });
    return this.#sending;
  }

  async #send(key) {
    const draft = this.shelf.get(key);
    if (!draft) return;
    const { id, tab, content } = draft;
    const answer = await this.api.call("PUT", `sentences/${id}/draft/`, { ...content, tab });
    const now = this.shelf.get(key);
    if (!now) return;
    // The server has kept it in the history.
    const stale = answer.status === 409;
    if (stale) this.#replaced.set(id, Math.max(content.revision, this.#replaced.get(id) ?? 0));
    if (!answer.ok && !stale) this.#failures.set(key, answer);
    else if (JSON.stringify(now.content) === JSON.stringify(content)) this.discard(draft);
    else this.#failures.delete(key);
  }
}

const byTime = (a, b) => (a.at ?? 0) - (b.at ?? 0);
