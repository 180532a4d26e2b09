// What a session shows around the sentence, and in its place when there is none.

import { troubleWith } from "../api.js";
import { counted, fill, h } from "../../common/dom.js";
import { renderSaveStatus, signInLink } from "./save-status.js";
import { part } from "../editor.js";

const ROUND = { queued: "is waiting to be trained", running: "is training" };

function orderOf(model, round) {
  if (model) return `picked by model ${model}${round ? `; the next ${ROUND[round]}` : ""}`;
  return `in random order${round ? `; the first model ${ROUND[round]}` : ""}`;
}

export class SessionView {
  constructor(bench) {
    this.bench = bench;
  }

  status(session) {
    renderSaveStatus(session);
  }

  batch({ number, done, size, model, round }) {
    const bar = h("progress", { max: size, value: done, "aria-label": "This batch" });
    fill(part("batch"), h("b", {}, `Batch ${number}`), bar, `${done}/${size}`, h(".hint", {}, orderOf(model, round)));
  }

  /** `visited` is the sentence that the curator has left the queue for, if any. */
  place(visited) {
    history.replaceState(null, "", visited ? `?sentence=${visited.id}` : location.pathname);
    const back = h("button.link", { onclick: () => this.bench.run("resume") }, "To the queue");
    fill(part("place"), visited && [h(".tag.warn", {}, visited.revision ? `Your revision ${visited.revision}` : "Opened by choice"), " ", back]);
  }

  reload() {
    this.bench.showNothing();
    location.replace("?changed");
  }

  afterPaint(action) {
    requestAnimationFrame(() => setTimeout(action));
  }

  fetching() {
    this.bench.showNothing(h("p", {}, "Fetching the next sentence…"));
  }

  cutOff(answer) {
    const why = h("p", {}, `The next sentence cannot be fetched. ${troubleWith(answer)} This page keeps trying.`);
    this.bench.showNothing(h("h2", {}, "Waiting for the server"), why, signInLink(answer, "a.button"));
  }

  heldUp() {
    this.bench.showNothing(h("p", {}, "Settle what is not saved, below, to go on."));
  }

  end(skipped, unskip) {
    this.bench.showNothing(
      h("h2", {}, "Nothing to label just now"),
      h("p", {}, "Every sentence is labelled, or is with another curator. A lead can import more text."),
      skipped > 0 && h("button.primary", { onclick: unskip }, `Return to the ${counted(skipped, "sentence")} that you skipped`),
    );
  }
}
