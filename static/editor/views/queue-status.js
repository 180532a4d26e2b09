// What the curator's queue shows: batch progress above the sentence, and a placeholder when there is no sentence.

import { byId, counted, fill, h } from "../../common/dom.js";
import { describeFailure } from "../api.js";
import { NOUN } from "../noun.js";
import { renderSaveStatus, signInLink } from "./save-status.js";

const ROUND = { queued: "is waiting to be trained", running: "is training" };

function orderOf(model, round) {
  if (model) return `picked by model ${model}${round ? `; the next ${ROUND[round]}` : ""}`;
  // Version 0 is a ranking made before there is a model.
  return `${model === 0 ? "most promising first" : "in random order"}${round ? `; the first model ${ROUND[round]}` : ""}`;
}

export class QueueView {
  constructor(editor) {
    this.editor = editor;
  }

  status(queue) {
    renderSaveStatus(queue);
  }

  batch({ number, done, size, model, round }) {
    const bar = h("progress", { max: size, value: done, "aria-label": "This batch" });
    fill(byId("batch"), h("b", {}, `Batch ${number}`), bar, `${done}/${size}`, h(".hint", {}, orderOf(model, round)));
  }

  /** `visited` is the sentence that the curator has left the queue for, if any, and `paper` the one that they label in order. */
  place(visited, paper) {
    const query = Object.entries({ document: paper?.id, start: paper?.start, sentence: visited?.id }).filter(([, id]) => id);
    history.replaceState(null, "", query.length ? `?${new URLSearchParams(query)}` : location.pathname);
    const back = h("button.link", { onclick: () => this.editor.run("resume") }, paper ? "Go on with the paper" : "To the queue");
    const inOrder = paper && [h(".tag.in-order", {}, "In order"), " ", h("a", { href: location.pathname }, "To the queue")];
    const tag = visited && h(".tag.warn", {}, visited.revision ? `Your revision ${visited.revision}` : "Opened by choice");
    const answer = visited?.answered && h("button.tag.warn", { onclick: () => this.editor.run("history") }, "Read the lead's answer");
    fill(byId("sentence-notice"), visited ? [answer || tag, " ", back] : inOrder);
  }

  reload() {
    this.editor.showPlaceholder();
    location.replace(`${location.search ? `${location.search}&` : "?"}changed`);
  }

  afterPaint(action) {
    requestAnimationFrame(() => setTimeout(action));
  }

  showFetching() {
    this.editor.showPlaceholder(h("p", {}, `Fetching the next ${NOUN}…`));
  }

  showOffline(answer) {
    const why = h("p", {}, `The next ${NOUN} cannot be fetched. ${describeFailure(answer)} This page keeps trying.`);
    this.editor.showPlaceholder(h("h2", {}, "Waiting for the server"), why, signInLink(answer, "a.button"));
  }

  showBlocked() {
    this.editor.showPlaceholder(h("p", {}, "Settle what is not saved, below, to go on."));
  }

  /** `problem` says why the paper cannot be labelled, if that is so. */
  endOfPaper({ id }, problem) {
    const rest = "Nothing further on is free for you to label. The paper shows what you skipped, and what the filters left out.";
    this.editor.showPlaceholder(
      h("h2", {}, problem ? "This paper cannot be labelled from here" : "You have reached the end of this paper"),
      h("p", {}, problem ?? rest),
      h("a.button.primary", { href: `${this.editor.settings.pages}corpus/papers/${id}/` }, "Read the paper"),
      " ",
      h("a.button", { href: location.pathname }, "To the queue"),
    );
  }

  end(skipped, unskip) {
    this.editor.showPlaceholder(
      h("h2", {}, "Nothing to label just now"),
      h("p", {}, `Every ${NOUN} is labelled, or is with another curator. A lead can import more text.`),
      skipped > 0 && h("button.primary", { onclick: unskip }, `Return to the ${counted(skipped, NOUN)} that you skipped`),
    );
  }
}
