// The exported page: the explorer, fed by the data that the file itself holds.

import { Explorer } from "./explorer.js";

const PAGE = 25;
const { graph, evidence } = JSON.parse(document.getElementById("data").textContent);

new Explorer(document.getElementById("explorer"), graph, {
  async evidence(edge, kind, page) {
    const sentences = evidence[edge.id].filter((sentence) => sentence.predicted === (kind === "predicted"));
    return { results: sentences.slice((page - 1) * PAGE, page * PAGE), next: page * PAGE < sentences.length };
  },
});
