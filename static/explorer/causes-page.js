// The explorer of one causal extraction, fed from the addresses that templates/causal/explorer.html is given.

import { downloadFrom, idsOf, loadLibraries, request, searchAt, withGraph } from "./api.js";

const { graph: url, evidence, search, files, libraries } = document.getElementById("explorer-status").dataset;
const FILES = {
  "edges.csv": "Edges with their sentences, as CSV",
  "factors.csv": "Factors, as CSV",
  "structures.csv": "Chains, mediators and confounders, as CSV",
  "graph.graphml": "GraphML, without what is only denied",
  "graph.html": "This explorer, as one HTML file",
};

const save = (graph, file, { edges, factors }) =>
  downloadFrom(files, { file, edges: idsOf(edges, graph.edges), factors: idsOf(factors, graph.factors) });

const source = (graph) => ({
  libraries: () => loadLibraries(libraries),
  find: searchAt(search),
  exports: Object.entries(FILES).map(([file, name]) => ({ name, save: (shown) => save(graph, file, shown) })),
  async evidence({ id }, kind, page) {
    const subject = kind === "factor" ? { factor: id } : { edge: id, negated: kind === "negated" };
    return (await request(`${evidence}?${new URLSearchParams({ ...subject, page, page_size: 10 })}`)).json();
  },
});

await withGraph(url, (graph, start) => start(source(graph)));
