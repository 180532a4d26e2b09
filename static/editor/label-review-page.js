// The lead's page for keeping or correcting the labels that the model doubts.

import { Docket } from "./queues/review-queue.js";
import { counted, h } from "../common/dom.js";
import { keyOf } from "./state/annotation.js";

let doubts;
// The pairs that have been current. Submitting keeps every doubted label of the sentence, so none may go unseen.
let visited;

function prepare(sheet) {
  visited = new Set();
  doubts = new Map(sheet.sentence.doubts.map((doubt) => [keyOf(doubt.head, doubt.tail), doubt]));
  const cell = (doubt) => doubt && h(".tag.warn", {}, `doubts ${doubt.label}: ${Math.round(doubt.strength * 100)}%`);
  bench.columns = {
    head: () => h("thead", {}, h("tr", {}, h("th", { colspan: 3 }, "Pair"), h("th", {}, "Model"), h("th", { colspan: 2 }, "Label"))),
    cells: (pair) => h("td", {}, cell(doubts.get(pair.key))),
  };
  // Or a doubted pair might be kept without having been seen.
  sheet.unfolded = true;
  // A row of the Review page names its pair.
  const query = new URLSearchParams(location.search);
  const clicked = keyOf(query.get("head"), query.get("tail"));
  sheet.goTo(sheet.pairs.some(({ key }) => key === clicked) ? clicked : [...doubts.keys()][0]);
}

/** The doubted pairs that still have the label that was doubted. */
function kept({ work, saved }) {
  return [...doubts.keys()].filter((key) => work.label(key) && work.label(key) === saved.labels.get(key));
}

function unseenDoubts(sheet) {
  const list = document.getElementById("list");
  const { top, bottom } = list.getBoundingClientRect();
  const inView = (key) => {
    const row = list.querySelector("tbody").rows[sheet.shownPairs.findIndex((pair) => pair.key === key)]?.getBoundingClientRect();
    return row && row.top >= top && row.bottom <= bottom;
  };
  const unseen = kept(sheet).filter((key) => !visited.has(key) && !inView(key)).length;
  return unseen ? `${counted(unseen, "doubted label")} out of view in the list would be kept` : "";
}

function submitText(sheet) {
  const { length } = kept(sheet);
  if (!corrected(sheet)) return length > 1 ? `Keep the labels of all ${length} doubted pairs` : "Keep the labels";
  return length > 0 && !sheet.unjudged.length && `Submit, and keep ${counted(length, "doubted label")}`;
}

const corrected = (sheet) => sheet.changed || docket.wantsExample;

async function save(sheet, content) {
  const answer = (corrected(sheet) || content.unusable) && (await docket.sendVerdict(sheet, content));
  return answer && !answer.ok ? answer : bench.api.call("POST", `sentences/${sheet.sentence.id}/review/`);
}

const docket = new Docket({
  list: "review/",
  item: "review",
  noun: "sentence",
  done: "Every doubted label is reviewed",
  prepare,
  save,
  submitText,
  doubt: unseenDoubts,
  onRender: () => visited.add(bench.sheet.current?.key),
});
const { bench } = docket;
docket.start();
