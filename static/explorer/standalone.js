// The exported page: the explorer, fed by the data that the file itself holds (`_packed` in knowledge/exports.py).

import { Explorer } from "./explorer.js";

const PAGE = 25;
const { graph, papers, texts, evidence } = JSON.parse(document.getElementById("data").textContent);

function unpacked([at, lengths, , confidence, certainty, sign]) {
  const [paper, text] = texts[at];
  const [name, link, title, year] = papers[paper];
  // Lengths are in code points.
  const left = [...text];
  const pieces = lengths.map((each) => [each].flat()).map(([length, part = ""]) => [left.splice(0, length).join(""), part]);
  return { document: name, link, title, year, pieces, confidence, certainty, sign };
}

const kindOf = ([, , predicted, , certainty]) => (certainty === "negated" ? certainty : predicted ? "predicted" : "curated");

new Explorer(document.getElementById("explorer"), graph, {
  async evidence({ id }, kind, page) {
    const sentences = kind === "factor" ? evidence[`factor ${id}`] : evidence[id].filter((sentence) => kindOf(sentence) === kind);
    return { results: sentences.slice((page - 1) * PAGE, page * PAGE).map(unpacked), next: page * PAGE < sentences.length };
  },
});
