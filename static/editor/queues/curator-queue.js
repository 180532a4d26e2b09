// A curator's sitting: the queue with its look-ahead, the way back to earlier sentences, and the saving of both.
// It knows nothing of the page: the workbench shows the sentence, and a SessionView the rest.

import { troubleWith } from "../api.js";
import { Drafts } from "../saving/drafts.js";
import { Outbox } from "../saving/outbox.js";
import { Shelf } from "../saving/local-store.js";

const RETRY_MS = [1000, 2000, 4000, 8000];
const EMPTY_POLL_MS = 15000;
const ROUND_POLL_MS = 5000;
// Asking renews the claims, so an editor that nobody is using must stop.
const ROUND_POLLS = 120;
// A little less than a claim lasts.
const STALE_MS = 25 * 60000;

export class Session {
  // The claimed sentences that are still to do. The first is on screen, unless the curator has gone back.
  #queue = [];
  // Finished in this tab, oldest first. An answer that was already on its way may still list them as claimed.
  #finished = new Set();
  #trail = null;
  #syncing = false;
  #again = false;
  #failures = 0;
  #refilled = Date.now();
  #schemaChanged = false;
  #claimsRefused = false;
  #roundUnderWay = false;
  #roundPolls = 0;
  #timer;

  constructor(bench, view, storage) {
    this.bench = bench;
    this.view = view;
    this.api = bench.api;
    const shelf = (name) => new Shelf(storage, `${bench.settings.scope}:${name}`);
    this.outbox = new Outbox(shelf("outbox"), this.api);
    this.drafts = new Drafts(shelf("drafts"), this.api, () => this.#draftsSent());
  }

  async start(query) {
    this.outbox.retry();
    if (query.has("sentence")) await this.visit(Number(query.get("sentence")), "POST", "claim");
    await this.sync();
    if (query.has("changed")) this.bench.say("The lead has changed the labels or mention types. Check the legend.");
  }

  /** True while something would be lost with the tab. */
  get fragile() {
    return this.outbox.shelf.fragile || this.drafts.shelf.fragile;
  }

  /** What is saved and what is not. `words` says "saved" only of what the server has acknowledged. */
  get status() {
    const { outbox, drafts } = this;
    const { sheet } = this.bench;
    const { items } = outbox;
    const unsent = items.filter((item) => !item.refusal);
    const trouble = (unsent.length ? outbox.trouble : null) ?? drafts.trouble;
    const refused = items.filter((item) => item.refusal);
    const refusedDrafts = drafts.refused;
    const stale = Boolean(sheet?.changed) && drafts.isStale(sheet.sentence);
    let words = sheet?.changed ? "Draft saved ✓" : "Saved ✓";
    if (trouble || refused.length || refusedDrafts.length) words = "Not saved ⚠";
    else if (items.length || drafts.unsent.length) words = "Saving…";
    else if (stale) words = "Only in History ⚠";
    return { words, trouble, stale, waiting: trouble ? unsent : [], refused, refusedDrafts };
  }

  edited(sheet) {
    const draft = { ...sheet.work.content(), revision: sheet.sentence.revision };
    sheet.sentence.draft = draft;
    this.drafts.keep(sheet.sentence, draft);
    this.view.status(this);
  }

  /** Sends the draft on screen again, to learn whether its sentence has been submitted from elsewhere. */
  recheck() {
    const { sheet } = this.bench;
    if (sheet?.changed && !this.drafts.isStale(sheet.sentence)) this.edited(sheet);
  }

  /** Another tab has changed what this browser keeps. `oldValue` and `newValue` are those of the storage event. */
  storageChanged({ key, oldValue, newValue }) {
    const sent = key?.startsWith(this.outbox.shelf.prefix) && newValue === null && JSON.parse(oldValue);
    if (sent && sent.sentence.id === this.bench.sheet?.sentence.id) this.recheck();
    this.view.status(this);
  }

  /** `content` is the submission, or null for a skip. The next sentence is on screen before anything is sent. */
  finish({ sentence }, content) {
    const { id, text, document, title, link, revision, mentions, draft } = sentence;
    // A skipped sentence takes its draft along, for the note in it.
    this.outbox.add({ id, text, document, title, link, mentions, draft: content ? null : draft }, content && { ...content, revision, tab: this.drafts.tab });
    if (content) this.drafts.forget(id);
    this.#finished.add(id);
    this.#roundPolls = 0;
    this.#queue = this.#queue.filter((each) => each.id !== id && Date.now() - this.#refilled < STALE_MS);
    this.#toQueue();
    this.view.afterPaint(() => this.sync());
  }

  /** Back to the queue, without submitting or skipping the sentence on screen. */
  resume() {
    const left = this.bench.sheet;
    this.#toQueue();
    this.#warnOfNote(left);
    return this.sync();
  }

  #toQueue() {
    this.#trail = null;
    this.view.place(null);
    if (this.#schemaChanged) return this.view.reload();
    if (this.#queue.length) return this.#show(this.#queue[0]);
    this.view.fetching();
    this.view.status(this);
  }

  /** A draft is private, and the queue will not bring this sentence back. */
  #warnOfNote(left) {
    if (!left || this.#queue.some(({ id }) => id === left.sentence.id)) return;
    const [now, saved] = [left.work.now, left.saved];
    if (now.comment === saved.comment && now.unsure === saved.unsure) return;
    this.bench.say("Your note on that sentence is only a draft. The lead gets it when you submit or skip the sentence.");
  }

  async back() {
    if (!this.#trail) {
      const { body } = await this.api.call("GET", "trail/");
      const unsent = this.outbox.items.filter((item) => item.content).map((item) => item.sentence.id);
      this.#trail = [...new Set([...unsent.reverse(), ...(body?.results ?? [])])];
    }
    const id = this.#trail[this.#trail.indexOf(this.bench.sheet?.sentence.id) + 1];
    if (id) await this.visit(id);
    else this.bench.say("There is no earlier sentence here. The corpus page lists all of your work.");
  }

  async visit(id, method = "GET", path = "annotation") {
    const unsent = this.outbox.items.findLast((item) => item.sentence.id === id && item.content);
    if (unsent?.refusal) return this.reopen(unsent);
    const answer = unsent
      ? { ok: true, body: { ...unsent.sentence, ...unsent.content, revision: unsent.content.revision + 1 } }
      : await this.api.call(method, `sentences/${id}/${path}/`);
    if (!answer.ok) return this.bench.say(`That sentence could not be opened. ${troubleWith(answer)}`);
    const left = this.bench.sheet;
    this.view.place(answer.body);
    this.#show(answer.body);
    this.#warnOfNote(left);
  }

  /** Puts a refused submission back on screen, as a draft on top of what the server has. */
  reopen(item) {
    const latest = this.#withdraw(item);
    const sentence = { ...(item.refusal.current ?? { ...item.sentence, revision: item.content.revision }), draft: latest };
    this.view.place(sentence);
    this.bench.show(sentence);
    this.edited(this.bench.sheet);
  }

  overrule(item) {
    this.outbox.add(item.sentence, { ...this.#withdraw(item), revision: item.refusal.current.revision });
    return this.sync();
  }

  discard(item) {
    this.outbox.discard(item);
    this.#finished.delete(item.sentence.id);
    return this.sync();
  }

  discardDraft(draft) {
    this.drafts.discard(draft);
    const { sentence } = this.bench.sheet ?? {};
    // Left on screen, it would look saved.
    if (sentence?.id === draft.id) this.#show(Object.assign(sentence, { draft: null }));
    this.view.status(this);
  }

  retry() {
    this.outbox.retry();
    return this.sync();
  }

  /** Takes everything for the item's sentence out of the outbox, and gives the latest content. */
  #withdraw(item) {
    const latest = this.latest(item);
    for (const each of this.outbox.items) if (each.sentence.id === item.sentence.id) this.outbox.drop(each);
    return latest;
  }

  /** The newest content in the outbox for the item's sentence. */
  latest(item) {
    const all = this.outbox.items.filter((each) => each.sentence.id === item.sentence.id);
    // A skip that followed may have a newer note.
    const { comment, unsure } = all.at(-1)?.sentence.draft ?? {};
    const { content } = all.findLast((each) => each.content) ?? item;
    return comment === undefined ? content : { ...content, comment, unsure };
  }

  async sync() {
    this.#again = true;
    if (this.#syncing) return;
    this.#syncing = true;
    clearTimeout(this.#timer);
    let reached = false;
    try {
      while (this.#again) {
        this.#again = false;
        await this.outbox.flush();
        this.view.status(this);
        reached = await this.#refill();
        if (this.drafts.unsent.length) await this.drafts.flush();
      }
    } finally {
      this.#syncing = false;
      this.#schedule(!reached || this.outbox.trouble !== null || this.drafts.trouble !== null);
    }
  }

  #draftsSent() {
    this.view.status(this);
    if (this.drafts.trouble !== null && !this.#syncing) this.#schedule(true);
  }

  #schedule(failed) {
    clearTimeout(this.#timer);
    this.#failures = failed ? this.#failures + 1 : 0;
    const pause = failed ? (RETRY_MS[this.#failures - 1] ?? RETRY_MS.at(-1)) : EMPTY_POLL_MS;
    if (failed || !this.bench.sheet) this.#timer = setTimeout(() => this.sync(), pause);
    else if (this.#roundUnderWay && this.#roundPolls++ < ROUND_POLLS) this.#timer = setTimeout(() => this.sync(), ROUND_POLL_MS);
  }

  async #refill() {
    const answer = await this.api.call("POST", "claims/");
    const { ok, body } = answer;
    // Whatever stopped the claims, such as archiving, will have stopped the submissions too, and is now over.
    if (ok && this.#claimsRefused) this.retry();
    this.#claimsRefused = !ok;
    if (ok) {
      const away = new Set([...this.#finished, ...this.outbox.items.map((item) => item.sentence.id)]);
      // What is on screen stays, even if its claim has gone.
      const kept = this.#queue.filter((sentence) => sentence.id === this.bench.sheet?.sentence.id);
      this.#queue = [...kept, ...body.sentences.filter(({ id }) => !away.has(id) && id !== kept[0]?.id)];
      this.view.batch(body.batch);
      this.#roundUnderWay = Boolean(body.batch.round);
      this.#refilled = Date.now();
      this.#schemaChanged = body.schema !== this.bench.settings.schema;
    }
    if (this.bench.sheet) return ok;
    if (this.#queue.length) this.#toQueue();
    else if (!ok || this.outbox.trouble !== null) this.view.cutOff(this.outbox.trouble ?? answer);
    else if (!this.#again) this.#showEnd(body);
    return ok;
  }

  #show(sentence) {
    this.bench.show(this.drafts.onto(sentence));
    this.view.status(this);
  }

  #showEnd({ skipped, sentences }) {
    if (sentences.length && this.outbox.items.length) return this.view.heldUp();
    this.view.end(skipped, async () => {
      await this.api.call("DELETE", "skips/");
      this.#finished.clear();
      await this.sync();
    });
  }
}
