// A server, a browser's storage and its tabs, for testing how work is saved. The server follows docs/api.md.

import { CuratorQueue } from "../../static/editor/queues/curator-queue.js";
import { EditorController } from "../../static/editor/state/controller.js";
import { SCHEMA } from "./editor-fixture.js";

/** Its items are its own enumerable properties, as those of localStorage are. */
export class Storage {
  #full = false;
  #listeners = [];

  fill() {
    this.#full = true;
  }

  listen(listener) {
    this.#listeners.push(listener);
  }

  getItem(key) {
    return this[key] ?? null;
  }

  setItem(key, value) {
    if (this.#full) throw new Error("QuotaExceededError");
    this[key] = value;
  }

  removeItem(key) {
    const oldValue = this.getItem(key);
    delete this[key];
    if (oldValue) for (const listener of this.#listeners) queueMicrotask(() => listener({ key, oldValue, newValue: null }));
  }
}

const answer = (status, body = null) => ({ ok: status >= 200 && status < 300, status, body });
export const OFFLINE = answer(0);
export const refusal = (status, detail) => answer(status, { detail });

export class Server {
  // While set, every call gets this answer and does nothing.
  failure = null;
  // While set, calls take effect and their answers are lost.
  losing = false;
  // While set, a promise that calls wait for before they arrive.
  delay = null;
  schema = 1;
  // Each sentence's document.
  papers = [];
  revisions = [];
  drafts = new Map();
  skips = new Map();

  constructor(size = 4) {
    this.ids = Array.from({ length: size }, (_, at) => at + 1);
  }

  current(id) {
    return this.revisions.findLast((each) => each.id === id && each.number);
  }

  /** Each accepted revision, as "sentence label". */
  get saved() {
    return this.revisions.filter((each) => each.number).map(({ id, relations }) => `${id} ${relations[0].label}`);
  }

  serve(id) {
    const { number = 0, relations = [], comment = "" } = this.current(id) ?? {};
    const mentions = [
      { id: "m1", spans: [[0, 5]], type: "structure" },
      { id: "m2", spans: [[10, 13]], type: "structure" },
    ];
    const draft = [...this.drafts.values()].findLast((each) => each.id === id && each.revision === number) ?? null;
    return { id, text: `Vagus and gut ${id}`, mentions, relations, comment, revision: number, draft, document: this.papers[id - 1] };
  }

  async call(method, path, content) {
    const sent = content && JSON.parse(JSON.stringify(content));
    await this.delay;
    if (this.failure) return this.failure;
    const [, id, route = path.slice(0, -1)] = path.match(/^sentences\/(\d+)\/(\w+)/) ?? [];
    const result = this[`${method} ${route}`](Number(id), sent);
    return this.losing ? OFFLINE : structuredClone(result);
  }

  "POST claims"() {
    const open = this.ids.filter((id) => !this.current(id) && !this.skips.has(id));
    return answer(200, {
      sentences: open.slice(0, 2).map((id) => this.serve(id)),
      batch: {},
      schema: this.schema,
      skipped: this.skips.size,
    });
  }

  "GET annotation"(id) {
    return answer(200, this.serve(id));
  }

  "GET trail"() {
    return answer(200, { results: [...new Set(this.revisions.map(({ id }) => id))].reverse() });
  }

  "PUT annotation"(id, content) {
    let revision = this.revisions.find(({ key }) => key === content.key);
    if (!revision) {
      revision = { ...content, id, number: content.revision === this.serve(id).revision ? content.revision + 1 : null };
      this.revisions.push(revision);
      this.drafts.delete(`${id}:${content.tab}`);
    }
    return revision.number ? answer(200, {}) : answer(409, { detail: "Stale.", current: this.serve(id) });
  }

  "PUT draft"(id, content) {
    this.drafts.delete(`${id}:${content.tab}`);
    this.drafts.set(`${id}:${content.tab}`, { ...content, id });
    return content.revision < this.serve(id).revision ? refusal(409, "Stale.") : answer(204);
  }

  "POST skip"(id, note) {
    this.skips.set(id, note);
    return answer(204);
  }

  "DELETE skips"() {
    this.skips.clear();
    return answer(204);
  }
}

class Tab {
  settings = { scope: "ana", schema: 1 };
  controller = null;
  message = "";
  // The view's last word on each part of the page.
  saveStatus = "";
  notice = "";
  closed = false;

  constructor(server, storage) {
    // A closed tab's requests are never made, though its timers go on.
    this.api = { call: (...request) => (this.closed ? new Promise(() => {}) : server.call(...request)) };
    const instead =
      (notice) =>
      (...details) =>
        Object.assign(this, { controller: null, notice, details });
    const view = {
      status: (queue) => (this.saveStatus = queue.status.summary),
      batch() {},
      place() {},
      afterPaint: (action) => setTimeout(action),
      ...Object.fromEntries(["reload", "showFetching", "showOffline", "showBlocked", "end"].map((name) => [name, instead(name)])),
    };
    this.queue = new CuratorQueue(this, view, storage);
    storage.listen((event) => this.closed || this.queue.storageChanged(event));
  }

  get id() {
    return this.controller?.sentence.id;
  }

  get label() {
    return this.controller.annotation.content().relations[0]?.label;
  }

  show(sentence) {
    Object.assign(this, { controller: new EditorController(sentence, SCHEMA), notice: "", message: "" });
  }

  preload() {}

  showMessage(message) {
    this.message = message;
  }

  edit(label, comment) {
    this.controller.label(label);
    if (comment) this.controller.annotation.change({ comment });
    this.queue.edited(this.controller);
  }

  submit(label) {
    if (label) this.edit(label);
    this.queue.finish(this.controller, this.controller.submission());
  }

  skip() {
    this.queue.finish(this.controller, null);
  }
}

/** With the test's clock mocked. `wait(ms)` lets that much time pass. */
export function fakeSite(test, size) {
  test.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  const [server, storage] = [new Server(size), new Storage()];
  const settle = () => new Promise(setImmediate);
  async function wait(ms = 1000) {
    for (let passed = 0; passed < ms; passed += 100) {
      await settle();
      test.mock.timers.tick(100);
    }
    await settle();
  }
  async function open(profile = storage) {
    const tab = new Tab(server, profile);
    await tab.queue.start(new URLSearchParams());
    return tab;
  }
  function reload(tab) {
    tab.closed = true;
    return open();
  }
  return { server, storage, wait, open, reload };
}
