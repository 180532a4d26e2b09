// The explorer of one causal extraction, fed from the addresses that templates/causal/explorer.html is given.

import { download } from "./parts.js";
import { ask, fileNameOf, loadLibraries, withGraph } from "./server.js";

const { graph, evidence, files, libraries } = document.getElementById("gathering").dataset;
const FILES = {
  "edges.csv": "Edges with their sentences, as CSV",
  "factors.csv": "Factors, as CSV",
  "structures.csv": "Chains, mediators and confounders, as CSV",
  "graph.graphml": "GraphML, for Gephi or Cytoscape",
  "graph.html": "This explorer, as one HTML file",
};

async function save(file) {
  const response = await ask(files.replace(/(.*)FILE/, `$1${file}`));
  download(await response.blob(), fileNameOf(response) ?? file);
}

const source = {
  libraries: () => loadLibraries(libraries),
  exported: "Of the whole extraction, whatever the filters",
  exports: Object.entries(FILES).map(([file, name]) => ({ name, save: () => save(file) })),
  async evidence({ id }, kind, page) {
    const subject = kind === "factor" ? { factor: id } : { edge: id, negated: kind === "negated" };
    return (await ask(`${evidence}?${new URLSearchParams({ ...subject, page, page_size: 10 })}`)).json();
  },
};

await withGraph(graph, (_, start) => start(source));
