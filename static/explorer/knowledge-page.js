// The knowledge page: the explorer, fed by a project's API.

import { h } from "../common/dom.js";
import { downloadFrom, idsOf, loadLibraries, request, withGraph } from "./api.js";
import { isAgainst } from "./knowledge-graph.js";
import { ViewForm } from "./view-form.js";

const { api, libraries, sentences, editable } = document.getElementById("knowledge").dataset;
const EXPORTS = {
  csv: "Relations, as CSV",
  evidence: "Sentences, as CSV",
  graphml: "GraphML, for Gephi or Cytoscape",
  html: "This explorer, as one HTML file",
};

function actions(sentence, showErrors) {
  const paper = h("a", { href: `${sentences}${sentence.sentence}/paper/` }, "Read in the paper");
  if (!editable) return h("div.row", {}, paper);
  const open = h("a", { href: `${sentences}${sentence.sentence}/` }, "Open in the editor");
  if (!sentence.predicted) return h("div.row", {}, open, paper);
  const done = h("span.tag.good", { role: "status", tabindex: -1 }, "✓ At the front of the queue");
  const send = async () => {
    await request(`${api}queue/${sentence.sentence}/`, { method: "POST" });
    button.replaceWith(done);
    done.focus();
  };
  const button = h("button.small", { title: "Send it to the front of the queue", onclick: () => showErrors(send) }, "Label this next");
  return h("div.row", {}, sentence.queued ? done : button, open, paper);
}

// The attribute filters and parent concepts of the graph that is shown.
let view;
let explorer;
let latest;

const withView = (fields, base = view) => new URLSearchParams([...base, ...Object.entries(fields)]);
const read = async (path, query) => (await request(`${api}${path}?${query}`)).json();

const save =
  (format) =>
  ({ edges, evidence }) => {
    const filters = { evidence, attribute: view.getAll("attribute"), gather: view.getAll("gather") };
    return downloadFrom(`${api}export/`, { format, ...filters, edges: idsOf(edges, explorer.graph.data.edges) });
  };

const source = {
  actions,
  find: async (name) => (await read("search/", withView({ name }))).results,
  libraries: () => loadLibraries(libraries),
  exports: Object.entries(EXPORTS).map(([format, name]) => ({ name, save: save(format) })),
  evidence: (edge, kind, page) => {
    const wanted = { predicted: kind.startsWith("predicted"), negated: isAgainst(kind), page, page_size: 10 };
    return read(`edges/${edge.id}/evidence/`, withView(wanted));
  },
};

/** Resolves to whether the view is now shown. If it was refused, the controls go back to the one that is. */
async function showView(wanted, { remember }) {
  latest = wanted;
  await explorer.showErrors(async () => {
    const graph = await read("", wanted);
    if (latest !== wanted) return;
    const parent = graph.nodes.find((node) => node.gathers && !explorer.graph.nodes.get(node.id)?.gathers);
    const added = remember && wanted.getAll("gather").find((name) => !view.has("gather", name));
    if (added && !parent) throw new Error(`No further relation here names “${added}”, or any of its parts or kinds.`);
    view = wanted;
    const settings = new URLSearchParams(location.hash.slice(1));
    settings.delete("page");
    if (added) settings.set("node", parent.id);
    if (remember) history.pushState(null, "", `?${view}#${settings}`);
    explorer.replaceGraph(graph);
  });
  if (latest === wanted) form.show(view);
  return view === wanted;
}

const form = new ViewForm(document.getElementById("view"), {
  findParents: async (name) => (await read("search/", withView({ name, parents: true }, []))).parents ?? [],
  onChange: (wanted) => (explorer ? showView(wanted, { remember: true }) : location.assign(`?${wanted}`)),
});

// The server has set the menus from the address, in which a bookmark may have names that have changed since.
view = form.view(new URLSearchParams(location.search).getAll("gather"));
if (location.search) history.replaceState(null, "", `?${view}${location.hash}`);
// If the address is refused, the reader can still take a parent concept out of it.
if (view.size) form.show(view);

addEventListener("popstate", () => {
  const wanted = new URLSearchParams(location.search);
  if (explorer && String(wanted) !== String(view)) showView(wanted, { remember: false });
});

await withGraph(`${api}?${view}`, (graph, start) => {
  if (!graph.edges.length && !view.size) return void (document.getElementById("nothing").hidden = false);
  explorer = start(source);
  form.show(view);
});
