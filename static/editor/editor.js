// One sentence on the page. Whoever makes a workbench says where sentences come from, and where finished ones go.

import { Api } from "./api.js";
import { COMMANDS } from "./commands.js";
import * as dialogs from "./views/dialogs.js";
import { counted, fill, h, kbd } from "../common/dom.js";
import { renderInspector } from "./views/mention-tools.js";
import { Keyboard, chordOf } from "./state/keyboard.js";
import { rememberMembership } from "./saving/memberships.js";
import { renderColourKey, renderLegend, renderList } from "./views/pair-list.js";
import { SentenceView } from "./views/sentence.js";
import { Sheet } from "./state/controller.js";
import { compare } from "./state/spans.js";
import { Refusal } from "./state/annotation.js";

// A longer pause is a break, not work.
const IDLE_MS = 60000;
// Nobody reads a sentence this fast, so a key that would leave it is the one that left the last, pressed twice.
const DOUBLED_KEY_MS = 300;
const LEAVING = ["submit", "skip"];
// The buttons that people click several times running on purpose.
const REPEATING = ["undo", "redo", "back"];

export const part = (name) => document.getElementById(name);

export class Workbench {
  sheet = null;
  // Further columns for the list of pairs: {head(), cells(pair)}.
  columns = null;
  #asked = "";
  #message = "";
  #busyMs = 0;
  #lastAction = 0;
  #leaving = false;
  #unread = null;

  /** `onFinish(sheet, content)` gets the submission, `onChange(sheet)` hears of each edit, and `doubt()` can hold Enter up. */
  constructor({ commands, onFinish, onChange, onRender = () => {}, doubt = () => "", submitText = () => "" }) {
    this.settings = JSON.parse(part("editor-settings").textContent);
    this.api = new Api(this.settings);
    rememberMembership(this.settings);
    this.commands = [...new Map([...COMMANDS, ...commands].map((command) => [command.id, command])).values()];
    Object.assign(this, { onFinish, onChange, onRender, doubt, submitText });
    this.view = new SentenceView(part("sentence"), this);
    renderLegend(part("legend"), this);
    renderColourKey(part("colours"), this.settings);
    document.addEventListener("click", ignoreSecondClick, { capture: true });
    document.addEventListener("keydown", (event) => this.#pressed(event));
    // A button or link that took the focus would take Enter and Space too.
    part("editor").addEventListener("mousedown", (event) => event.target.closest("button, a") && event.preventDefault());
    for (const id of ["submit", "keys", "palette"]) part(id).addEventListener("click", () => this.run(id));
  }

  show(sentence, prepare = () => {}) {
    this.sheet = new Sheet(sentence, this.settings);
    prepare(this.sheet);
    this.keyboard = new Keyboard(this.sheet);
    [this.#asked, this.#busyMs, this.#lastAction] = ["", 0, performance.now()];
    this.#message = sentence.unusable ? "This is marked unusable. Submitting labels for it takes that back." : "";
    this.#setUnread(this.#leaving);
    this.#leaving = false;
    renderSource(part("source"), sentence);
    this.render();
  }

  showNothing(...content) {
    this.sheet = null;
    fill(part("nothing"), content);
    this.render();
  }

  /** Every action goes through here, so that each is timed, drawn and saved, and a refusal is shown. */
  act(action) {
    const { sheet } = this;
    const before = sheet?.work.now;
    const asked = this.#asked;
    this.#message = "";
    this.#setUnread(false);
    this.#busyMs += Math.min(performance.now() - this.#lastAction, IDLE_MS);
    this.#lastAction = performance.now();
    try {
      action();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#message = error.message;
    }
    if (sheet !== this.sheet) return;
    if (asked) this.#asked = "";
    if (sheet && sheet.work.now !== before) {
      this.onChange(sheet);
      if (sheet.selected && !before.mentions.some((old) => !compare(old.spans, sheet.selected.spans))) this.#lookUp(sheet);
    }
    this.render();
  }

  run(id) {
    const command = this.commands.find((each) => each.id === id);
    this.act(() => this.#perform(command));
  }

  #perform(command) {
    if (command.id === "skip" && this.sheet) this.#leaving = true;
    if (this.sheet || command.idle) command.run(this);
  }

  #setUnread(unread) {
    clearTimeout(this.#unread);
    this.#unread = unread ? setTimeout(() => this.#setUnread(false), DOUBLED_KEY_MS) : null;
    part("submit").setAttribute("aria-disabled", String(unread));
  }

  say(message) {
    this.#message = message;
    this.render();
  }

  titleOf(id) {
    const { title, keys } = this.commands.find((each) => each.id === id);
    return `${title} (${keys[0]})`;
  }

  submit() {
    const doubt = this.doubt(this.sheet) || this.sheet.doubt;
    if (doubt && !this.#asked) this.#asked = doubt;
    else this.finish();
  }

  finish(unusable = "") {
    const content = unusable ? this.sheet.work.content() : this.sheet.submission();
    this.#leaving = true;
    this.onFinish(this.sheet, { ...content, unusable, seconds: Math.round(this.#busyMs / 100) / 10 });
  }

  render() {
    const { sheet } = this;
    part("work").hidden = part("submit").hidden = !sheet;
    part("nothing").hidden = Boolean(sheet);
    this.#renderToolbar();
    fill(part("message"), this.#asked && sheet ? `${this.#asked}. Press Enter again to submit all the same.` : this.#message);
    if (!sheet) return;
    this.onRender();
    renderInspector(part("inspector"), this);
    renderList(part("list"), this);
    this.view.render();
    fill(part("submit"), this.submitText(sheet) || this.#submitText(), " ", kbd("Enter"));
    const ends = sheet.aimed.length === 1 ? sheet.aimed[0] : sheet.picked.slice(0, 1);
    const spoken = ends.map((id) => sheet.text.surface(sheet.work.mention(id).spans)).join(" and ");
    if (part("spoken").textContent !== spoken) fill(part("spoken"), spoken);
  }

  #submitText() {
    const open = this.sheet.unjudged.length;
    if (!open) return "Submit";
    return `Mark ${open === this.sheet.pairs.length ? counted(open, "pair") : `the other ${open}`} no-relation, and submit`;
  }

  #renderToolbar() {
    const { sheet } = this;
    const button = ({ id, button: text, pressed, idle }) => {
      const state = { disabled: !sheet && !idle, "aria-pressed": pressed && String(Boolean(sheet && pressed(this))) };
      return h("button.small", { ...state, title: this.titleOf(id), "data-repeats": REPEATING.includes(id), onclick: () => this.run(id) }, text);
    };
    const open = sheet?.openSuggestions.length;
    fill(part("toolbar"), this.commands.filter((command) => command.button).map(button));
    fill(part("accept"), open > 0 && h("button", { onclick: () => this.run("accept") }, `Accept ${counted(open, "suggestion")} `, kbd("Space")));
  }

  #pressed(event) {
    const typing = event.target.matches("input, textarea, select");
    const pressing = event.target.matches("a, button") && ["Enter", " "].includes(event.key);
    if (dialogs.isOpen() || typing || pressing || event.isComposing) return;
    const command = this.commands.find(({ keys }) => keys.includes(chordOf(event)));
    // A key that is held down may move or undo, but must not label or submit what nobody has read.
    if (event.repeat && !event.key.startsWith("Arrow") && !["undo", "redo"].includes(command?.id)) return event.preventDefault();
    if (["Shift", "Control", "Alt", "Meta", "Tab"].includes(event.key)) return;
    if (this.#unread && LEAVING.includes(command?.id)) return event.preventDefault();
    let handled = true;
    this.act(() => {
      if (this.sheet && this.keyboard.press(event)) return;
      handled = Boolean(command);
      if (command) this.#perform(command);
    });
    if (handled) event.preventDefault();
  }

  /** Gives a mention that was just drawn the vocabulary's concept for its words. */
  async #lookUp(sheet) {
    const { id, spans, concept } = sheet.selected;
    if (concept) return;
    const { body } = await this.api.call("GET", `concepts/?${new URLSearchParams({ q: sheet.text.surface(spans, " ") })}`);
    const mention = sheet.work.mention(id);
    if (!body?.exact || sheet !== this.sheet || !mention || mention.concept || compare(mention.spans, spans)) return;
    sheet.work.update(id, { concept: body.exact }, { amend: true });
    this.onChange(sheet);
    this.render();
  }
}

/** A click moves on to the next pair, sentence or notice, where the second half of a double click would then land. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("#editor, #dialog") || event.target.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}

function renderSource(root, { document: name, title, link }) {
  const id = link && /^\d+$/.test(name) ? `PMID ${name}` : name;
  const source = link ? h("a", { href: link, target: "_blank", rel: "noopener" }, `${id} ↗`) : id;
  // A paper with no identifier is named by its title.
  fill(root, source, title && title !== name && [" ", h("cite", {}, title)]);
  root.title = title ?? "";
}
