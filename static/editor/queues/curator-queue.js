// A curator's queue: the claimed sentences (one is fetched ahead), going back to earlier ones, and saving.
// No DOM here: the Editor shows the sentence, and a QueueView shows the rest.

import { describeFailure } from "../api.js";
import { NOUN } from "../noun.js";
import { Drafts } from "../saving/drafts.js";
import { LocalStore } from "../saving/local-store.js";
import { Outbox } from "../saving/outbox.js";

const RETRY_MS = [1000, 2000, 4000, 8000];
const EMPTY_POLL_MS = 15000;
const ROUND_POLL_MS = 5000;
// Each poll renews the claims, so polling must stop in an editor that nobody is using.
const ROUND_POLLS = 120;
// A little less than a claim lasts. An older prefetched sentence may have gone to someone else.
const STALE_MS = 25 * 60000;

export class CuratorQueue {
  // The claimed sentences that are still to do. The first is on screen, unless the curator has gone back.
  #claimed = [];
  // Ids finished in this tab. A response that was already on its way may still list them as claimed.
  #finished = new Set();
  #history = null;
  // When a paper is labelled in order, in place of the queue's: its `id`, and the sentence that has been reached as `start`.
  #paper = null;
  #syncing = false;
  #syncRequested = false;
  #failures = 0;
  #claimedAt = Date.now();
  #schemaChanged = false;
  #claimsRefused = false;
  #roundUnderWay = false;
  #roundPolls = 0;
  #timer;

  constructor(editor, view, storage) {
    this.editor = editor;
    this.view = view;
    this.api = editor.api;
    const store = (name) => new LocalStore(storage, `${editor.settings.scope}:${name}`);
    this.outbox = new Outbox(store("outbox"), this.api);
    this.drafts = new Drafts(store("drafts"), this.api, () => this.#draftsSent());
  }

  async start(query) {
    this.outbox.retry();
    if (query.has("document")) this.#paper = { id: Number(query.get("document")), start: Number(query.get("start")) || null };
    if (query.has("sentence")) await this.open(Number(query.get("sentence")), "POST", "claim");
    await this.sync();
    if (query.has("changed")) this.editor.showMessage("The lead has changed the labels, mention types or attributes. Check the legend.");
  }

  /** True while some work is only in memory, and would be lost if the tab closed. */
  get hasUnstoredWork() {
    return this.outbox.store.hasUnstoredWork || this.drafts.store.hasUnstoredWork;
  }

  /** The save status. `summary` says "saved" only for what the server has acknowledged. */
  get status() {
    const { outbox, drafts } = this;
    const { controller } = this.editor;
    const { items } = outbox;
    const unsent = items.filter((item) => !item.refusal);
    const lastFailure = (unsent.length ? outbox.lastFailure : null) ?? drafts.lastFailure;
    const refused = items.filter((item) => item.refusal);
    const refusedDrafts = drafts.refused;
    const stale = Boolean(controller?.changed) && drafts.isStale(controller.sentence);
    let summary = controller?.changed ? "Draft saved ✓" : "Saved ✓";
    if (lastFailure || refused.length || refusedDrafts.length) summary = "Not saved ⚠";
    else if (items.length || drafts.unsent.length) summary = "Saving…";
    else if (stale) summary = "Only in History ⚠";
    return { summary, lastFailure, stale, waiting: lastFailure ? unsent : [], refused, refusedDrafts };
  }

  edited(controller) {
    const draft = { ...controller.annotation.content(), revision: controller.sentence.revision };
    controller.sentence.draft = draft;
    this.drafts.save(controller.sentence, draft);
    this.view.status(this);
  }

  /** Sends the draft on screen again, to learn whether its sentence has been submitted from elsewhere. */
  recheck() {
    const { controller } = this.editor;
    if (controller?.changed && !this.drafts.isStale(controller.sentence)) this.edited(controller);
  }

  /** Another tab has changed what this browser keeps. `oldValue` and `newValue` are those of the storage event. */
  storageChanged({ key, oldValue, newValue }) {
    const sent = key?.startsWith(this.outbox.store.prefix) && newValue === null && JSON.parse(oldValue);
    if (sent && sent.sentence.id === this.editor.controller?.sentence.id) this.recheck();
    this.view.status(this);
  }

  /** `content` is the submission, or null for a skip. The next sentence is on screen before anything is sent. */
  finish({ sentence }, content) {
    const { id, text, document, title, link, section, sentences, revision, mentions, attributes, draft } = sentence;
    // A skipped sentence takes its draft along, for the note and the paper's attributes in it.
    this.outbox.add(
      { id, text, document, title, link, section, sentences, mentions, attributes, draft: content ? null : draft },
      content && { ...content, revision, tab: this.drafts.tab },
    );
    for (const each of this.#claimed) this.#applyUnsentAttributes(each);
    if (content) this.drafts.forget(id);
    this.#finished.add(id);
    this.#roundPolls = 0;
    this.#claimed = this.#claimed.filter((each) => each.id !== id && Date.now() - this.#claimedAt < STALE_MS);
    this.#showNext();
    this.view.afterPaint(() => this.sync());
  }

  /** Back to the queue, without submitting or skipping the sentence on screen. */
  resume() {
    const previous = this.editor.controller;
    this.#showNext();
    this.#warnOfUnsentNote(previous);
    return this.sync();
  }

  #showNext() {
    this.#history = null;
    if (this.#paper && this.#claimed.length) this.#paper.start = this.#claimed[0].id;
    this.view.place(null, this.#paper);
    if (this.#schemaChanged) return this.view.reload();
    if (this.#claimed.length) return this.#show(this.#claimed[0]);
    this.view.showFetching();
    this.view.status(this);
  }

  /** Warns that a note on the previous sentence is only a draft: the lead cannot see it, and the queue will not return to it. */
  #warnOfUnsentNote(previous) {
    if (!previous || this.#claimed.some(({ id }) => id === previous.sentence.id)) return;
    const [snapshot, saved] = [previous.annotation.snapshot, previous.saved];
    if (snapshot.comment === saved.comment && snapshot.unsure === saved.unsure) return;
    this.editor.showMessage(`Your note on that ${NOUN} is only a draft. The lead gets it when you submit or skip the ${NOUN}.`);
  }

  async back() {
    if (!this.#history) {
      const { body } = await this.api.call("GET", "trail/");
      const unsent = this.outbox.items.filter((item) => item.content).map((item) => item.sentence.id);
      this.#history = [...new Set([...unsent.reverse(), ...(body?.results ?? [])])];
    }
    const id = this.#history[this.#history.indexOf(this.editor.controller?.sentence.id) + 1];
    if (id) await this.open(id);
    else this.editor.showMessage(`There is no earlier ${NOUN} here. The corpus page lists all of your work.`);
  }

  async open(id, method = "GET", path = "annotation") {
    const unsent = this.outbox.items.findLast((item) => item.sentence.id === id && item.content);
    if (unsent?.refusal) return this.reopen(unsent);
    const answer = unsent
      ? { ok: true, body: { ...unsent.sentence, ...unsent.content, revision: unsent.content.revision + 1 } }
      : await this.api.call(method, `sentences/${id}/${path}/`);
    if (!answer.ok) return this.editor.showMessage(`That ${NOUN} could not be opened. ${describeFailure(answer)}`);
    const previous = this.editor.controller;
    this.view.place(answer.body, this.#paper);
    this.#show(answer.body);
    this.#warnOfUnsentNote(previous);
  }

  /** Puts a refused submission back on screen, as a draft on top of what the server has. */
  reopen(item) {
    const latest = this.#withdraw(item);
    const sentence = { ...(item.refusal.current ?? { ...item.sentence, revision: item.content.revision }), draft: latest };
    this.view.place(sentence, this.#paper);
    this.editor.show(sentence);
    this.edited(this.editor.controller);
  }

  overwrite(item) {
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
    const { sentence } = this.editor.controller ?? {};
    // Take the discarded draft off the screen, where it would look saved.
    if (sentence?.id === draft.id) this.#show(Object.assign(sentence, { draft: null }));
    this.view.status(this);
  }

  retry() {
    this.outbox.retry();
    return this.sync();
  }

  /** Removes everything for the item's sentence from the outbox, and returns the latest content. */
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
    this.#syncRequested = true;
    if (this.#syncing) return;
    this.#syncing = true;
    clearTimeout(this.#timer);
    let online = false;
    try {
      while (this.#syncRequested) {
        this.#syncRequested = false;
        await this.outbox.flush();
        this.view.status(this);
        online = await this.#fetchClaims();
        if (this.drafts.unsent.length) await this.drafts.flush();
      }
    } finally {
      this.#syncing = false;
      this.#schedule(!online || this.outbox.lastFailure !== null || this.drafts.lastFailure !== null);
    }
  }

  #draftsSent() {
    this.view.status(this);
    if (this.drafts.lastFailure !== null && !this.#syncing) this.#schedule(true);
  }

  #schedule(failed) {
    clearTimeout(this.#timer);
    this.#failures = failed ? this.#failures + 1 : 0;
    const pause = failed ? (RETRY_MS[this.#failures - 1] ?? RETRY_MS.at(-1)) : EMPTY_POLL_MS;
    if (failed || !this.editor.controller) this.#timer = setTimeout(() => this.sync(), pause);
    else if (this.#roundUnderWay && this.#roundPolls++ < ROUND_POLLS) this.#timer = setTimeout(() => this.sync(), ROUND_POLL_MS);
  }

  async #fetchClaims() {
    const paper = this.#paper;
    const answer = await (paper
      ? this.api.call("POST", `documents/${paper.id}/claims/`, { start: paper.start })
      : this.api.call("POST", "claims/"));
    // The paper, or its sentence, is gone. Asking again would not help.
    if (paper && [400, 404].includes(answer.status) && !this.editor.controller) {
      this.view.endOfPaper(paper, describeFailure(answer));
      return true;
    }
    const { ok, body } = answer;
    // Claims work again. What blocked them (archiving, say) also blocked submissions, so retry those.
    if (ok && this.#claimsRefused) this.retry();
    this.#claimsRefused = !ok;
    if (ok) {
      const done = new Set([...this.#finished, ...this.outbox.items.map((item) => item.sentence.id)]);
      // The sentence on screen stays, even if its claim has expired.
      const kept = this.#claimed.filter((sentence) => sentence.id === this.editor.controller?.sentence.id);
      this.#claimed = [...kept, ...body.sentences.filter(({ id }) => !done.has(id) && id !== kept[0]?.id)];
      for (const sentence of this.#claimed) this.editor.preload(sentence);
      this.view.batch(body.batch);
      this.#roundUnderWay = Boolean(body.batch.round);
      this.#claimedAt = Date.now();
      this.#schemaChanged = body.schema !== this.editor.settings.schema;
    }
    if (this.editor.controller) return ok;
    if (this.#claimed.length) this.#showNext();
    else if (!ok || this.outbox.lastFailure !== null) this.view.showOffline(this.outbox.lastFailure ?? answer);
    else if (!this.#syncRequested) this.#showEnd(body);
    return ok;
  }

  /** Gives a sentence the attributes that were set for its paper in work that the server does not have yet. */
  #applyUnsentAttributes(sentence) {
    const ofPaper = this.outbox.items.filter((item) => item.sentence.document === sentence.document && !item.refusal);
    const attributes = ofPaper.map((item) => (item.content ?? item.sentence.draft)?.attributes).findLast(Boolean);
    if (attributes) sentence.attributes = attributes;
  }

  #show(sentence) {
    this.#applyUnsentAttributes(sentence);
    this.editor.show(this.drafts.applyTo(sentence));
    this.view.status(this);
  }

  #showEnd({ skipped, sentences }) {
    if (sentences.length && this.outbox.items.length) return this.view.showBlocked();
    if (this.#paper) return this.view.endOfPaper(this.#paper);
    this.view.end(skipped, async () => {
      await this.api.call("DELETE", "skips/");
      this.#finished.clear();
      await this.sync();
    });
  }
}
