// The knowledge page: the explorer, fed by a project's API.

import { h } from "../common/dom.js";
import { downloadFrom, idsOf, loadLibraries, request, searchAt, withGraph } from "./api.js";

const { api, libraries, sentences } = document.getElementById("knowledge").dataset;
const EXPORTS = {
  csv: "Relations, as CSV",
  evidence: "Sentences, as CSV",
  graphml: "GraphML, for Gephi or Cytoscape",
  html: "This explorer, as one HTML file",
};

function actions(sentence, showErrors) {
  if (!sentences) return null;
  const open = h("a", { href: `${sentences}${sentence.sentence}/` }, "Open in the editor");
  if (!sentence.predicted) return h("div.row", {}, open);
  const done = h("span.tag.good", { role: "status", tabindex: -1 }, "✓ At the front of the queue");
  const send = async () => {
    await request(`${api}queue/${sentence.sentence}/`, { method: "POST" });
    button.replaceWith(done);
    done.focus();
  };
  const button = h("button.small", { title: "Send it to the front of the queue", onclick: () => showErrors(send) }, "Label this next");
  return h("div.row", {}, sentence.queued ? done : button, open);
}

function source(graph) {
  const save =
    (format) =>
    ({ edges, evidence }) =>
      downloadFrom(`${api}export/`, { format, evidence, edges: idsOf(edges, graph.edges) });
  return {
    actions,
    find: searchAt(`${api}search/`),
    libraries: () => loadLibraries(libraries),
    exports: Object.entries(EXPORTS).map(([format, name]) => ({ name, save: save(format) })),
    evidence: async (edge, kind, page) =>
      (
        await request(`${api}edges/${edge.id}/evidence/?${new URLSearchParams({ predicted: kind === "predicted", page, page_size: 10 })}`)
      ).json(),
  };
}

await withGraph(api, (graph, start) => {
  if (graph.edges.length) start(source(graph));
  else document.getElementById("nothing").hidden = false;
});
