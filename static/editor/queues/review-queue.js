// A lead's list of sentences to decide. A decision is saved before the screen moves on, so it needs no outbox.

import { troubleWith } from "../api.js";
import { noteCommand } from "../commands.js";
import { counted, fill, h } from "../../common/dom.js";
import { Shelf } from "../saving/local-store.js";
import { Refusal } from "../state/annotation.js";
import { Workbench, part } from "../editor.js";

const EMPTY_POLL_MS = 15000;

export class Docket {
  #ids = [];
  #passed = [];
  #saving = false;
  #example = false;
  #timer;

  /**
   * `list` is the API path of the ids, and `item` that of one sentence. `prepare(sheet)` sets a sentence up, and
   * `save(sheet, content)` gives the server's answer. `leave()` is true if it has taken over the page after a
   * save. The other options go to the workbench.
   */
  constructor({ list, item, noun, done, prepare, save, leave = () => false, commands = [], ...options }) {
    Object.assign(this, { list, item, noun, done, prepare, save, leave });
    const example = { pressed: () => this.#example, run: ({ sheet }) => this.#toggleExample(sheet.sentence) };
    this.bench = new Workbench({
      ...options,
      commands: [
        ...commands,
        noteCommand("Note for the curators", "Note"),
        { id: "example", keys: ["Shift+E"], title: "Add the verdict and its note to the guidelines", button: "Guideline example", ...example },
        { id: "skip", keys: ["Shift+S"], title: "Leave this for later", button: "Skip", run: ({ sheet }) => this.#skip(sheet.sentence.id) },
        { id: "back", keys: ["Shift+B"], title: "Step back", button: "Back", idle: true, run: () => this.#passed.length && this.#open(this.#passed.pop()) },
      ],
      onFinish: (sheet, content) => this.#finish(sheet, content),
      onChange: (sheet) => {
        this.shelf.put(sheet.sentence.id, sheet.work.content());
        fill(part("saved"), "Not submitted yet").className = "hint";
      },
    });
    this.shelf = new Shelf(localStorage, `${this.bench.settings.scope}:${item}`);
  }

  get wantsExample() {
    return this.#example;
  }

  /** Fetches the list, and opens `id` or else the first on it. Only the server can say that the list is empty. */
  async start(id = Number(new URLSearchParams(location.search).get("sentence"))) {
    const { bench } = this;
    const before = bench.sheet;
    const answer = await bench.api.call("GET", this.list);
    // The lead has stepped back to a sentence meanwhile.
    if (bench.sheet !== before) return;
    this.#ids = answer.ok ? answer.body.results : [];
    if (answer.ok && (id || this.#ids.length)) return this.#open(id || this.#ids[0]);
    this.#timer = setTimeout(() => this.start(id), EMPTY_POLL_MS);
    fill(part("place"));
    fill(part("batch"), answer.ok && this.#left());
    if (!answer.ok) return bench.showNothing(h("p", {}, `The list cannot be fetched. ${troubleWith(answer)} This page keeps trying.`));
    history.replaceState(null, "", location.pathname);
    bench.showNothing(h("h2", {}, this.done), h("p", {}, "What you decided is gold, for training and for export."));
  }

  #left() {
    return h("b", {}, `${counted(this.#ids.length, this.noun)} left`);
  }

  #toggleExample({ example_obstacle: obstacle }) {
    if (obstacle) throw new Refusal(obstacle);
    this.#example = !this.#example;
  }

  sendVerdict({ sentence: { id, revision, basis } }, content) {
    return this.bench.api.call("PUT", `sentences/${id}/verdict/`, { ...content, revision, basis, example: this.#example });
  }

  #show(sentence, draft = this.shelf.get(sentence.id)) {
    this.#example = false;
    // The address's other parameters are about the sentence that it names.
    if (new URLSearchParams(location.search).get("sentence") !== String(sentence.id)) history.replaceState(null, "", `?sentence=${sentence.id}`);
    this.bench.show({ ...sentence, draft }, this.prepare);
  }

  async #open(id) {
    const { bench } = this;
    clearTimeout(this.#timer);
    if (!id) return this.start(0);
    fill(part("batch"), this.#left());
    fill(part("place"));
    const { ok, status, body } = await bench.api.call("GET", `sentences/${id}/${this.item}/`);
    if (ok) return this.#show(body);
    const why = status === 404 ? "It is not ready for this, or you may still have to label it." : troubleWith({ status, body });
    bench.showNothing(h("p", {}, `That sentence cannot be opened. ${why}`), h("a.button", { href: "?" }, "Go on with the others"));
  }

  #skip(id) {
    this.#passed.push(id);
    this.#ids = [...this.#ids.filter((each) => each !== id), ...this.#ids.filter((each) => each === id)];
    this.#open(this.#ids[0]);
  }

  async #finish(sheet, content) {
    if (this.#saving) return;
    this.#saving = true;
    const { id } = sheet.sentence;
    const { ok, status, body } = await this.save(sheet, content);
    fill(part("saved"), ok ? "Saved ✓" : "Not saved ⚠").className = ok ? "hint" : "problem";
    if (ok) {
      this.shelf.drop(id);
      this.#passed.push(id);
      this.#ids = this.#ids.filter((each) => each !== id);
      fill(part("batch"), this.#left());
      if (!this.leave()) await this.#open(this.#ids[0]);
    } else {
      if (body?.current) this.#show({ ...sheet.sentence, ...body.current }, content);
      // What the server has refused, it would refuse again.
      const advice = [400, 403, 404].includes(status) ? "" : " Submit it again.";
      this.bench.say(`Not saved: ${troubleWith({ status, body })} Your decision is kept here.${advice}`);
    }
    this.#saving = false;
  }
}
