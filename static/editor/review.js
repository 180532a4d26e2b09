// The lead's page for keeping or correcting the labels that the model doubts.

import { Docket } from "./docket.js";
import { h } from "./dom.js";
import { keyOf } from "./work.js";

function prepare(sheet) {
  const doubts = new Map(sheet.sentence.doubts.map((doubt) => [keyOf(doubt.head, doubt.tail), doubt]));
  const cell = (doubt) => doubt && h(".tag.warn", {}, `doubts ${doubt.label}: ${Math.round(doubt.strength * 100)}%`);
  bench.columns = {
    head: () => h("thead", {}, h("tr", {}, h("th", { colspan: 3 }, "Pair"), h("th", {}, "Model"), h("th", { colspan: 2 }, "Label"))),
    cells: (pair) => h("td", {}, cell(doubts.get(pair.key))),
  };
  // Or a doubted pair might be kept without having been seen.
  sheet.unfolded = true;
  sheet.goTo([...doubts.keys()][0]);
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
  submitText: (sheet) => !corrected(sheet) && "Keep the labels",
});
const { bench } = docket;
docket.start();
