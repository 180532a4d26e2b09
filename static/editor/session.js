// A curator's sitting: the queue with its look-ahead, the way back to earlier sentences, and the saving of both.

import { isSignedOut, troubleWith } from "./api.js";
import { counted, fill, h } from "./dom.js";
import { Drafts } from "./drafts.js";
import { Outbox } from "./outbox.js";
import { renderSaveStatus } from "./save-status.js";
import { Shelf } from "./shelf.js";
import { part } from "./workbench.js";

const RETRY_MS = [1000, 2000, 4000, 8000];
const EMPTY_POLL_MS = 15000;
// A little less than a claim lasts.
const STALE_MS = 25 * 60000;

export class Session {
  // The claimed sentences that are still to do. The first is on screen, unless the curator has gone back.
  #queue = [];
  // Finished in this tab, oldest first. An answer that was already on its way may still list them as claimed.
  #finished = new Set();
  #trail = null;
  #visiting = false;
  #syncing = false;
  #again = false;
  #failures = 0;
  #refilled = Date.now();
  #schemaChanged = false;
  #timer;

  constructor(bench) {
    this.bench = bench;
    this.api = bench.api;
    const shelf = (name) => new Shelf(localStorage, `${bench.settings.scope}:${name}`);
    this.outbox = new Outbox(shelf("outbox"), this.api);
    this.drafts = new Drafts(shelf("drafts"), this.api, () => this.#draftsSent());
    addEventListener("online", () => this.sync());
    addEventListener("storage", () => renderSaveStatus(this));
    addEventListener("beforeunload", (event) => (this.outbox.shelf.fragile || this.drafts.shelf.fragile) && event.preventDefault());
  }

  async start(query) {
    if (query.has("sentence")) await this.visit(Number(query.get("sentence")), "POST", "claim");
    await this.sync();
    if (query.has("changed")) this.bench.say("The lead has changed the labels or mention types. Check the legend.");
  }

  edited(sheet) {
    const draft = { ...sheet.work.content(), revision: sheet.sentence.revision };
    sheet.sentence.draft = draft;
    this.drafts.keep(sheet.sentence.id, draft);
    renderSaveStatus(this);
  }

  /** `content` is the submission, or null for a skip. The next sentence is on screen before anything is sent. */
  finish({ sentence }, content) {
    const { id, text, document, link, revision, mentions, draft } = sentence;
    // A skipped sentence takes its draft along, for the comment in it.
    this.outbox.add({ id, text, document, link, mentions, draft: content ? null : draft && { ...draft, revision } }, content && { ...content, revision });
    if (content) this.drafts.forget(id);
    this.#finished.add(id);
    this.#queue = this.#queue.filter((each) => each.id !== id && Date.now() - this.#refilled < STALE_MS);
    this.resume();
    renderSaveStatus(this);
    // After the paint.
    requestAnimationFrame(() => setTimeout(() => this.sync()));
  }

  resume() {
    [this.#visiting, this.#trail] = [false, null];
    history.replaceState(null, "", location.pathname);
    if (this.#schemaChanged) {
      this.#showNothing();
      return location.replace("?changed");
    }
    if (this.#queue.length) this.#show(this.#queue[0]);
    else this.#showNothing(h("p", {}, "Fetching the next sentence…"));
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
    const { ok, status, body } = unsent
      ? { ok: true, body: { ...unsent.sentence, ...unsent.content, revision: unsent.content.revision + 1 } }
      : await this.api.call(method, `sentences/${id}/${path}/`);
    if (!ok) return this.bench.say(`That sentence could not be opened: ${body?.detail ?? troubleWith(status)}`);
    this.#visiting = true;
    history.replaceState(null, "", `?sentence=${id}`);
    this.#show(body);
  }

  /** Puts a refused submission back on screen, as a draft on top of what the server has. */
  reopen(item) {
    const latest = this.#withdraw(item);
    const sentence = { ...(item.refusal.current ?? { ...item.sentence, revision: item.content.revision }), draft: latest };
    this.drafts.forget(sentence.id);
    this.#visiting = true;
    this.#show(sentence);
    this.edited(this.bench.sheet);
  }

  overrule(item) {
    this.outbox.add(item.sentence, { ...this.#withdraw(item), revision: item.refusal.current.revision });
    this.sync();
  }

  discard(item) {
    this.outbox.drop(item);
    this.#finished.delete(item.sentence.id);
    this.sync();
  }

  /** Takes everything for the item's sentence out of the outbox, and gives the latest content. */
  #withdraw(item) {
    const all = this.outbox.items.filter((each) => each.sentence.id === item.sentence.id);
    for (const each of all) this.outbox.drop(each);
    return (all.findLast((each) => each.content) ?? item).content;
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
        renderSaveStatus(this);
        reached = await this.#refill();
        if (this.drafts.pending) await this.drafts.flush();
      }
    } finally {
      this.#syncing = false;
      this.#schedule(!reached || this.outbox.trouble !== null || this.drafts.trouble !== null);
    }
  }

  #draftsSent() {
    renderSaveStatus(this);
    if (this.drafts.trouble !== null && !this.#syncing) this.#schedule(true);
  }

  #schedule(failed) {
    clearTimeout(this.#timer);
    this.#failures = failed ? this.#failures + 1 : 0;
    const pause = failed ? (RETRY_MS[this.#failures - 1] ?? RETRY_MS.at(-1)) : EMPTY_POLL_MS;
    if (failed || !this.bench.sheet) this.#timer = setTimeout(() => this.sync(), pause);
  }

  async #refill() {
    const { ok, status, body } = await this.api.call("POST", "claims/");
    if (ok) {
      const away = new Set([...this.#finished, ...this.outbox.items.map((item) => item.sentence.id)]);
      // What is on screen stays, even if its claim has gone.
      const kept = this.#queue.filter((sentence) => sentence.id === this.bench.sheet?.sentence.id);
      this.#queue = [...kept, ...body.sentences.filter(({ id }) => !away.has(id) && id !== kept[0]?.id)];
      renderBatch(body.batch);
      this.#refilled = Date.now();
      this.#schemaChanged = body.schema !== this.bench.settings.schema;
    }
    if (this.bench.sheet) return ok;
    if (this.#queue.length) this.resume();
    else if (!ok || this.outbox.trouble !== null) this.#showCutOff(this.outbox.trouble ?? status);
    else if (!this.#again) this.#showEnd(body);
    return ok;
  }

  #show(sentence) {
    this.bench.show(this.drafts.onto(sentence));
    const back = h("button.link", { onclick: () => this.bench.run("resume") }, "To the queue");
    fill(part("place"), this.#visiting && [h(".tag.warn", {}, sentence.revision ? `Your revision ${sentence.revision}` : "Opened by choice"), " ", back]);
    renderSaveStatus(this);
  }

  #showNothing(...content) {
    fill(part("place"));
    this.bench.showNothing(...content);
  }

  #showCutOff(status) {
    const signIn = isSignedOut(status) && h("a.button", { href: `/accounts/login/?next=${location.pathname}` }, "Sign in again");
    this.#showNothing(h("h2", {}, "Waiting for the server"), h("p", {}, `The next sentence cannot be fetched: ${troubleWith(status)}. This page keeps trying.`), signIn);
  }

  #showEnd({ skipped, sentences }) {
    if (sentences.length && this.outbox.items.length) return this.#showNothing(h("p", {}, "Settle what is not saved, above, to go on."));
    const unskip = async () => {
      await this.api.call("DELETE", "skips/");
      this.#finished.clear();
      this.sync();
    };
    this.#showNothing(
      h("h2", {}, "Nothing to label just now"),
      h("p", {}, "Every sentence is labelled, or is with another curator. A lead can import more text."),
      skipped > 0 && h("button.primary", { onclick: unskip }, `Return to the ${counted(skipped, "sentence")} that you skipped`),
    );
  }
}

function renderBatch({ number, done, size, model }) {
  const bar = h("progress", { max: size, value: done, "aria-label": "This batch" });
  fill(part("batch"), h("b", {}, `Batch ${number}`), bar, `${done}/${size}`, h(".hint", {}, model ? `picked by model ${model}` : "no model yet"));
}
