// Autosave. A draft is stored in this browser at once, and sent a moment later, which also renews the claim.
// Each tab has drafts of its own, here and on the server, so that no tab overwrites another's.

import { isRefusal, randomId } from "../api.js";

const DEBOUNCE_MS = 600;

// Drafts stored by an older release have no tab.
const draftKey = ({ id, tab }) => (tab ? `${id}:${tab}` : String(id));

export class Drafts {
  tab = randomId();
  // Keys of this tab's unsent drafts, and of those found at start-up, whose tab may have been closed.
  #unsent = new Set();
  // The last answer for each draft that the server did not take.
  #failures = new Map();
  // For each sentence, the latest revision that is known to have been replaced from elsewhere.
  #replaced = new Map();
  #sending = Promise.resolve();
  #timer;

  constructor(store, api, onChange) {
    this.store = store;
    this.api = api;
    this.onChange = onChange;
    for (const draft of store.all()) this.#unsent.add(draftKey(draft));
  }

  /** Oldest first. Another tab may have sent some since. */
  get unsent() {
    const drafts = [...this.#unsent].map((key) => this.store.get(key)).filter(Boolean);
    return drafts.map((draft) => ({ ...draft, failure: this.#failures.get(draftKey(draft)) })).sort(byTime);
  }

  /** The response to a failed draft that is worth retrying, or null. */
  get lastFailure() {
    return this.unsent.find(({ failure }) => failure && !isRefusal(failure))?.failure ?? null;
  }

  get refused() {
    return this.unsent.filter(({ failure }) => failure && isRefusal(failure));
  }

  /** Whether the sentence was submitted from elsewhere while it was being edited here. */
  isStale({ id, revision }) {
    return revision <= (this.#replaced.get(id) ?? -1);
  }

  save({ id, text }, content) {
    const draft = { id, text, tab: this.tab, at: Date.now(), content };
    this.store.put(draftKey(draft), draft);
    this.#unsent.add(draftKey(draft));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), DEBOUNCE_MS);
  }

  /** Discards this tab's draft of the sentence, and leaves other tabs' drafts. */
  forget(id) {
    this.discard({ id, tab: this.tab });
  }

  discard(draft) {
    this.store.drop(draftKey(draft));
    this.#unsent.delete(draftKey(draft));
    this.#failures.delete(draftKey(draft));
  }

  /** The sentence with this browser's unsent draft applied, as that is newer than any draft on the server. */
  applyTo(sentence) {
    const draft = this.unsent.findLast(({ id }) => id === sentence.id);
    // A draft that another tab left must not hide what has been submitted since.
    if (!draft || (draft.tab !== this.tab && draft.content.revision < sentence.revision)) return sentence;
    return { ...sentence, draft: draft.content, revision: draft.content.revision };
  }

  /** One request at a time, so that an older draft cannot arrive after a newer one. */
  flush() {
    this.#sending = this.#sending.then(async () => {
      for (const draft of this.unsent) await this.#send(draftKey(draft));
      this.onChange();
    });
    return this.#sending;
  }

  async #send(key) {
    const draft = this.store.get(key);
    if (!draft) return;
    const { id, tab, content } = draft;
    const answer = await this.api.call("PUT", `sentences/${id}/draft/`, { ...content, tab });
    const latest = this.store.get(key);
    if (!latest) return;
    // 409: the sentence was submitted from elsewhere, and the server has kept this draft in its history.
    const stale = answer.status === 409;
    if (stale) this.#replaced.set(id, Math.max(content.revision, this.#replaced.get(id) ?? 0));
    if (!answer.ok && !stale) this.#failures.set(key, answer);
    else if (JSON.stringify(latest.content) === JSON.stringify(content)) this.discard(draft);
    else this.#failures.delete(key);
  }
}

const byTime = (a, b) => (a.at ?? 0) - (b.at ?? 0);
