// A lead's queue of sentences, for adjudication and label review.
// A verdict is saved before the next sentence is shown, so no outbox is needed.

import { byId, counted, fill, h } from "../../common/dom.js";
import { describeFailure } from "../api.js";
import { noteCommand } from "../commands.js";
import { Editor } from "../editor.js";
import { NOUN } from "../noun.js";
import { LocalStore } from "../saving/local-store.js";
import { InputError } from "../state/annotation.js";

const EMPTY_POLL_MS = 15000;

export class ReviewQueue {
  #ids = [];
  #history = [];
  #saving = false;
  #example = false;
  #timer;

  /**
   * `listPath` is the API path that lists the ids, and `itemPath` the path under a sentence that fetches it. `itemPath`
   * also names the local store of unsubmitted verdicts. `prepare(controller)` sets a sentence up, and `save(controller,
   * content)` returns the server's response. `afterSave()` returns true if it has taken over the page. The other
   * options go to the Editor.
   */
  constructor({ listPath, itemPath, noun, emptyHeading, prepare, save, afterSave = () => false, commands = [], ...options }) {
    Object.assign(this, { listPath, itemPath, noun, emptyHeading, prepare, save, afterSave });
    const example = { pressed: () => this.#example, run: ({ controller }) => this.#toggleExample(controller.sentence) };
    this.editor = new Editor({
      ...options,
      commands: [
        ...commands,
        noteCommand("Note for the curators", "Note"),
        {
          id: "example",
          keys: ["Shift+E"],
          title: "Add the verdict and its note to the guidelines",
          button: "Guideline example",
          ...example,
        },
        {
          id: "skip",
          keys: ["Shift+S"],
          title: "Leave this for later",
          button: "Skip",
          run: ({ controller }) => this.#skip(controller.sentence.id),
        },
        {
          id: "back",
          keys: ["Shift+B"],
          title: "Step back",
          button: "Back",
          idle: true,
          run: () => this.#history.length && this.#open(this.#history.pop()),
        },
      ],
      onFinish: (controller, content) => this.#finish(controller, content),
      onChange: (controller) => {
        this.store.put(controller.sentence.id, controller.annotation.content());
        fill(byId("saved"), "Not submitted yet").className = "hint";
      },
    });
    this.store = new LocalStore(localStorage, `${this.editor.settings.scope}:${itemPath}`);
  }

  get wantsExample() {
    return this.#example;
  }

  /** Fetches the list, and opens `id` or else the first on it. Only the server can say that the list is empty. */
  async start(id = Number(new URLSearchParams(location.search).get("sentence"))) {
    const { editor } = this;
    const before = editor.controller;
    const answer = await editor.api.call("GET", this.listPath);
    // The lead has stepped back to a sentence meanwhile.
    if (editor.controller !== before) return;
    this.#ids = answer.ok ? answer.body.results : [];
    if (answer.ok && (id || this.#ids.length)) return this.#open(id || this.#ids[0]);
    this.#timer = setTimeout(() => this.start(id), EMPTY_POLL_MS);
    fill(byId("sentence-notice"));
    fill(byId("batch"), answer.ok && this.#remaining());
    if (!answer.ok)
      return editor.showPlaceholder(h("p", {}, `The list cannot be fetched. ${describeFailure(answer)} This page keeps trying.`));
    history.replaceState(null, "", location.pathname);
    editor.showPlaceholder(h("h2", {}, this.emptyHeading), h("p", {}, "What you decided is gold, for training and for export."));
  }

  #remaining() {
    return h("b", {}, `${counted(this.#ids.length, this.noun)} left`);
  }

  #toggleExample({ example_obstacle: obstacle }) {
    if (obstacle) throw new InputError(obstacle);
    this.#example = !this.#example;
  }

  sendVerdict({ sentence: { id, revision, basis } }, content) {
    return this.editor.api.call("PUT", `sentences/${id}/verdict/`, { ...content, revision, basis, example: this.#example });
  }

  #show(sentence, draft = this.store.get(sentence.id)) {
    this.#example = false;
    // The URL's other parameters belong to the sentence that it names, so they are dropped when the sentence changes.
    if (new URLSearchParams(location.search).get("sentence") !== String(sentence.id))
      history.replaceState(null, "", `?sentence=${sentence.id}`);
    this.editor.show({ ...sentence, draft }, this.prepare);
  }

  async #open(id) {
    const { editor } = this;
    clearTimeout(this.#timer);
    if (!id) return this.start(0);
    fill(byId("batch"), this.#remaining());
    fill(byId("sentence-notice"));
    const { ok, status, body } = await editor.api.call("GET", `sentences/${id}/${this.itemPath}/`);
    if (ok) return this.#show(body);
    const why = status === 404 ? "It is not ready for this, or you may still have to label it." : describeFailure({ status, body });
    editor.showPlaceholder(h("p", {}, `That ${NOUN} cannot be opened. ${why}`), h("a.button", { href: "?" }, "Go on with the others"));
  }

  #skip(id) {
    this.#history.push(id);
    this.#ids = [...this.#ids.filter((each) => each !== id), ...this.#ids.filter((each) => each === id)];
    this.#open(this.#ids[0]);
  }

  async #finish(controller, content) {
    if (this.#saving) return;
    this.#saving = true;
    const { id } = controller.sentence;
    const { ok, status, body } = await this.save(controller, content);
    fill(byId("saved"), ok ? "Saved ✓" : "Not saved ⚠").className = ok ? "hint" : "problem";
    if (ok) {
      this.store.drop(id);
      this.#history.push(id);
      this.#ids = this.#ids.filter((each) => each !== id);
      fill(byId("batch"), this.#remaining());
      if (!this.afterSave()) await this.#open(this.#ids[0]);
    } else {
      if (body?.current) this.#show({ ...controller.sentence, ...body.current }, content);
      // Submitting again cannot help after these statuses.
      const advice = [400, 403, 404].includes(status) ? "" : " Submit it again.";
      this.editor.showMessage(`Not saved: ${describeFailure({ status, body })} Your decision is kept here.${advice}`);
    }
    this.#saving = false;
  }
}
