// The Review labels page, where a lead keeps or corrects the labels that the model doubts.

import { byId, counted, h } from "../common/dom.js";
import { NOUN } from "./noun.js";
import { ReviewQueue } from "./queues/review-queue.js";
import { pairKey } from "./state/annotation.js";

let doubts;
// The pairs that the lead has visited. Submitting keeps every doubted label, so the page warns of any that were never seen.
let visited;

function prepare(controller) {
  visited = new Set();
  doubts = new Map(controller.sentence.doubts.map((doubt) => [pairKey(doubt.head, doubt.tail), doubt]));
  const cell = (doubt) => doubt && h(".tag.warn", {}, `doubts ${doubt.label}: ${Math.round(doubt.strength * 100)}%`);
  editor.columns = {
    head: () => h("thead", {}, h("tr", {}, h("th", { colspan: 3 }, "Pair"), h("th", {}, "Model"), h("th", { colspan: 2 }, "Label"))),
    cells: (pair) => h("td", {}, cell(doubts.get(pair.key))),
  };
  // A folded pair could be kept without having been seen.
  if (editor.wholeDocuments) controller.inQuestion = ({ key }) => doubts.has(key);
  else controller.unfolded = true;
  // A link from the Review page names the pair to open.
  const query = new URLSearchParams(location.search);
  const clicked = pairKey(query.get("head"), query.get("tail"));
  controller.goTo(controller.pairs.some(({ key }) => key === clicked) ? clicked : [...doubts.keys()][0]);
}

/** The doubted pairs that still have the label that was doubted. */
function keptDoubts({ annotation, saved }) {
  return [...doubts.keys()].filter((key) => annotation.label(key) && annotation.label(key) === saved.labels.get(key));
}

function unseenDoubts(controller) {
  const list = byId("pair-list");
  const { top, bottom } = list.getBoundingClientRect();
  const inView = (key) => {
    const row = list.querySelector(`[data-pair="${CSS.escape(key)}"]`)?.getBoundingClientRect();
    return row && row.top >= top && row.bottom <= bottom;
  };
  const unseen = keptDoubts(controller).filter((key) => !visited.has(key) && !inView(key)).length;
  return unseen ? `${counted(unseen, "doubted label")} out of view in the list would be kept` : "";
}

function submitText(controller) {
  const { length } = keptDoubts(controller);
  if (!corrected(controller)) return length > 1 ? `Keep the labels of all ${length} doubted pairs` : "Keep the labels";
  return length > 0 && !controller.unjudged.length && `Submit, and keep ${counted(length, "doubted label")}`;
}

const corrected = (controller) => controller.changed || queue.wantsExample;

async function save(controller, content) {
  const answer = (corrected(controller) || content.unusable) && (await queue.sendVerdict(controller, content));
  return answer && !answer.ok ? answer : editor.api.call("POST", `sentences/${controller.sentence.id}/review/`);
}

const queue = new ReviewQueue({
  listPath: "review/",
  itemPath: "review",
  noun: NOUN,
  emptyHeading: "Every doubted label is reviewed",
  prepare,
  save,
  submitText,
  submitWarning: unseenDoubts,
  onRender: () => visited.add(editor.controller.currentPair?.key),
});
const { editor } = queue;
queue.start();
