// The editor for one sentence or abstract, which the code calls a sentence either way:
// it joins the controller, the keyboard, the commands and the views.
// A queue (see queues/) supplies the sentences and saves the finished annotations.

import { byId, counted, fill, h, kbd } from "../common/dom.js";
import { Api } from "./api.js";
import { COMMANDS, DOCUMENT_COMMANDS, attributeCommand } from "./commands.js";
import { ConceptNames, KnownPhrases } from "./lookups.js";
import { rememberMembership } from "./saving/memberships.js";
import { InputError } from "./state/annotation.js";
import { EditorController } from "./state/controller.js";
import { DocumentController } from "./state/document-controller.js";
import { Keyboard, keyName } from "./state/keyboard.js";
import { compare } from "./state/spans.js";
import { flagNotice, lostLabelsNotice } from "./state/submission-checks.js";
import { renderAttributeLegend } from "./views/attributes.js";
import * as dialogs from "./views/dialogs.js";
import { nameOf, renderEntityList } from "./views/entity-list.js";
import { renderColourKey, renderLegend } from "./views/legend.js";
import { renderMentionTools } from "./views/mention-tools.js";
import { renderPairList } from "./views/pair-list.js";
import { ParagraphPanel } from "./views/paragraph-panel.js";
import { SentenceView } from "./views/sentence.js";

// A longer pause counts as a break, and is left out of the time spent on the sentence.
const IDLE_MS = 60000;
// A submit or skip this soon after a sentence appears is an accidental double press, and is ignored.
const DOUBLE_PRESS_MS = 300;
const LEAVING_COMMANDS = ["submit", "skip"];
// Buttons that people click repeatedly on purpose, so their double clicks are not ignored.
const REPEATABLE_COMMANDS = ["undo", "redo", "back"];

export class Editor {
  controller = null;
  // Extra columns for the list of pairs: {head(), cells(pair)}.
  columns = null;
  #pendingWarning = "";
  #message = "";
  #activeMs = 0;
  #lastAction = 0;
  #leaving = false;
  #justShownTimer = null;

  /**
   * `onFinish(controller, content)` receives a submission, and `onChange(controller)` is called after each edit.
   * `submitWarning(controller)` may return a reason to ask for confirmation before submitting.
   */
  constructor({ commands, onFinish, onChange, onRender = () => {}, submitWarning = () => "", submitText = () => "" }) {
    this.settings = JSON.parse(byId("editor-settings").textContent);
    this.api = new Api(this.settings);
    rememberMembership(this.settings);
    this.wholeDocuments = this.settings.unit === "document";
    const all = [
      ...COMMANDS,
      ...(this.wholeDocuments ? DOCUMENT_COMMANDS : []),
      ...commands,
      ...this.settings.attributes.map(attributeCommand),
    ];
    this.commands = [...new Map(all.map((command) => [command.id, command])).values()];
    this.conceptNames = new ConceptNames(this.api, this.settings, () => this.controller && this.#renderMentions());
    this.phrases = new KnownPhrases(this.api);
    Object.assign(this, { onFinish, onChange, onRender, submitWarning, submitText });
    this.sentenceView = new SentenceView(byId("sentence"), this);
    this.paragraph = new ParagraphPanel(byId("paragraph"), this.settings);
    renderColourKey(byId("colour-key"), this);
    document.addEventListener("click", ignoreSecondClick, { capture: true });
    document.addEventListener("keydown", (event) => this.#onKeyDown(event));
    // Keep the focus off buttons and links, which would otherwise capture Enter and Space.
    byId("editor").addEventListener("mousedown", (event) => event.target.closest("button, a") && event.preventDefault());
    for (const id of ["submit", "keys", "palette"]) byId(id).addEventListener("click", () => this.run(id));
  }

  show(sentence, prepare = () => {}) {
    const Controller = this.wholeDocuments ? DocumentController : EditorController;
    this.controller = new Controller(sentence, this.settings, (words) => this.phrases.recall(words));
    prepare(this.controller);
    this.keyboard = new Keyboard(this.controller);
    [this.#pendingWarning, this.#activeMs, this.#lastAction] = ["", 0, performance.now()];
    this.#message = sentence.unusable ? "This is marked unusable. Submitting labels for it takes that back." : "";
    this.#setJustShown(this.#leaving);
    this.#leaving = false;
    renderSource(byId("source"), sentence);
    this.paragraph.show(sentence);
    this.preload(sentence);
    this.render();
  }

  /** Fetches what a sentence needs in order to be shown in full. */
  preload(sentence) {
    this.conceptNames.load([sentence, sentence.draft, ...(sentence.sides ?? [])]);
    this.paragraph.preload(sentence);
  }

  showPlaceholder(...content) {
    this.controller = null;
    fill(byId("placeholder"), content);
    this.render();
  }

  /** Runs a user's action: counts its time, shows an InputError, reports a change and redraws. Every action goes through here. */
  act(action) {
    const { controller } = this;
    const before = controller?.annotation.snapshot;
    const hadWarning = this.#pendingWarning;
    this.#message = "";
    this.#setJustShown(false);
    this.#activeMs += Math.min(performance.now() - this.#lastAction, IDLE_MS);
    this.#lastAction = performance.now();
    try {
      action();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#message = error.message;
    }
    if (controller !== this.controller) return;
    if (hadWarning) this.#pendingWarning = "";
    if (controller && controller.annotation.snapshot !== before) {
      this.#changed(controller);
      const { id, spans } = controller.selectedMention ?? {};
      if (id && !before.mentions.some((old) => !compare(old.spans, spans))) this.#completeMention(controller, id);
    }
    this.render();
  }

  #changed(controller) {
    this.#message = lostLabelsNotice(controller) || this.#message;
    this.onChange(controller);
    this.conceptNames.load([controller.annotation]);
  }

  async #completeMention(controller, id) {
    if (!(await this.phrases.complete(controller, id, () => controller === this.controller))) return;
    this.#changed(controller);
    this.render();
  }

  run(id) {
    const command = this.commands.find((each) => each.id === id);
    this.act(() => this.#perform(command));
  }

  #perform(command) {
    if (command.id === "skip" && this.controller) this.#leaving = true;
    if (this.controller || command.idle) command.run(this);
  }

  #setJustShown(justShown) {
    clearTimeout(this.#justShownTimer);
    this.#justShownTimer = justShown ? setTimeout(() => this.#setJustShown(false), DOUBLE_PRESS_MS) : null;
    byId("submit").setAttribute("aria-disabled", String(justShown));
  }

  showMessage(message) {
    this.#message = message;
    this.render();
  }

  titleOf(id) {
    const { title, keys } = this.commands.find((each) => each.id === id);
    return keys.length ? `${title} (${keys[0]})` : title;
  }

  submit() {
    const own = this.submitWarning(this.controller);
    const warning = own ? [own, flagNotice(this.controller)].filter(Boolean).join(". ") : this.controller.submitWarning;
    if (warning && !this.#pendingWarning) this.#pendingWarning = warning;
    else this.finish();
  }

  finish(unusable = "") {
    const content = unusable ? this.controller.annotation.content() : this.controller.submission();
    this.#leaving = true;
    if (!unusable) this.phrases.remember(this.controller);
    this.onFinish(this.controller, { ...content, unusable, seconds: Math.round(this.#activeMs / 100) / 10 });
  }

  render() {
    const { controller } = this;
    byId("workspace").hidden = byId("submit").hidden = !controller;
    byId("placeholder").hidden = Boolean(controller);
    this.#renderToolbar();
    fill(byId("message"), this.#notice());
    if (!controller) return;
    renderLegend(byId("legend"), this);
    renderAttributeLegend(byId("attributes"), this);
    this.#renderMentions();
    fill(byId("submit"), this.submitText(controller) || this.#submitText(), " ", kbd("Enter"));
    const ends = controller.activePairs.length === 1 ? controller.activePairs[0] : controller.selectedIds.slice(0, 1);
    const announcement = controller
      .ends(...ends)
      .map((entity) => nameOf(this, entity))
      .join(" and ");
    if (byId("announcer").textContent !== announcement) fill(byId("announcer"), announcement);
  }

  #notice() {
    if (!this.controller) return this.#message;
    if (this.#pendingWarning) return `${this.#pendingWarning}. Press Enter again to submit all the same.`;
    return this.#message || flagNotice(this.controller);
  }

  #renderMentions() {
    this.onRender();
    renderMentionTools(byId("mention-tools"), this);
    if (this.wholeDocuments) renderEntityList(byId("entities"), this);
    renderPairList(byId("pair-list"), this);
    this.sentenceView.render();
  }

  #submitText() {
    const open = this.controller.unjudged.length;
    if (!open) return "Submit";
    return `Mark ${open === this.controller.pairs.length ? counted(open, "pair") : `the other ${open}`} no-relation, and submit`;
  }

  #renderToolbar() {
    const { controller } = this;
    const button = ({ id, button: text, pressed, idle }) => {
      const state = { disabled: !controller && !idle, "aria-pressed": pressed && String(Boolean(controller && pressed(this))) };
      return h(
        "button.small",
        { ...state, title: this.titleOf(id), "data-repeats": REPEATABLE_COMMANDS.includes(id), onclick: () => this.run(id) },
        text,
      );
    };
    const open = controller ? controller.openSuggestions.length + controller.mentionsWithSuggestions.length : 0;
    fill(byId("toolbar"), this.commands.filter((command) => command.button).map(button));
    fill(
      byId("accept"),
      (open > 0 || controller?.suggestions.size > 0) && h("span.hint", {}, `${controller.suggestionOrigin} `),
      open > 0 && h("button", { onclick: () => this.run("accept") }, `Accept ${counted(open, "suggestion")} `, kbd("Space")),
    );
  }

  #onKeyDown(event) {
    const typing = event.target.matches("input, textarea, select");
    const pressing = event.target.matches("a, button") && ["Enter", " "].includes(event.key);
    if (dialogs.isOpen() || typing || pressing || event.isComposing) return;
    const command = this.commands.find(({ keys }) => keys.includes(keyName(event)));
    // A key that is held down may move or undo, but must not label or submit what nobody has read.
    if (event.repeat && !event.key.startsWith("Arrow") && !["undo", "redo"].includes(command?.id)) return event.preventDefault();
    if (["Shift", "Control", "Alt", "Meta", "Tab"].includes(event.key)) return;
    if (this.#justShownTimer && LEAVING_COMMANDS.includes(command?.id)) return event.preventDefault();
    let handled = true;
    this.act(() => {
      if (this.controller && this.keyboard.press(event)) return;
      handled = Boolean(command);
      if (command) this.#perform(command);
    });
    if (handled) event.preventDefault();
  }
}

/** The first click moves on to the next pair, sentence or notice, so the second half of a double click would hit that. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("#editor, #dialog") || event.target.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}

function renderSource(root, { document: name, title, link, text, section }) {
  const id = link && /^\d+$/.test(name) ? `PMID ${name}` : name;
  const source = link ? h("a", { href: link, target: "_blank", rel: "noopener" }, `${id} ↗`) : id;
  // A paper with no identifier is named by its title.
  const inText = section !== undefined && text.startsWith(title);
  fill(root, source, !inText && [section && [" ", h("b", {}, section)], title && title !== name && [" ", h("cite", {}, title)]]);
  root.title = title ?? "";
}
