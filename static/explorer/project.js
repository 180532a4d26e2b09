// The knowledge page: the explorer, fed by a project's API.

import { fill, h } from "../editor/dom.js";
import { download } from "./parts.js";

const { api, libraries, editor } = document.getElementById("knowledge").dataset;
const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "Content-Type": "application/json" };
const EXPORTS = {
  csv: "Relations, as CSV",
  evidence: "Sentences, as CSV",
  graphml: "GraphML, for Gephi or Cytoscape",
  html: "This explorer, as one HTML file",
};

async function ask(path, options = {}) {
  const response = await fetch(api + path, { headers, ...options }).catch(() => null);
  if (!response) throw new Error("The server cannot be reached. Try again in a moment.");
  if (response.status === 401) throw new Error("You have been signed out. Reload the page to sign in.");
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
  return response;
}

let loading;

/** Only when the graph is first wanted: the table does not wait for half a megabyte of script. */
function loadLibraries() {
  const load = (src) =>
    new Promise((resolve, reject) => {
      const failed = () => ((loading = null), reject(new Error("The graph's scripts did not load. Try again.")));
      const script = h("script", { src, onload: resolve, onerror: failed });
      script.async = false;
      document.head.append(script);
    });
  return (loading ??= Promise.all(libraries.trim().split(" ").map(load)));
}

function actions(sentence, attempt) {
  if (!editor) return null;
  const open = h("a", { href: `${editor}?sentence=${sentence.sentence}` }, "Open in the editor");
  if (!sentence.predicted) return h("div.row", {}, open);
  const done = h("span.tag.good", { role: "status", tabindex: -1 }, "✓ At the front of the queue");
  const send = async () => {
    await ask(`queue/${sentence.sentence}/`, { method: "POST" });
    button.replaceWith(done);
    done.focus();
  };
  const button = h("button.small", { title: "Send it to the front of the queue", onclick: () => attempt(send) }, "Label this next");
  return h("div.row", {}, sentence.queued ? done : button, open);
}

function source(graph) {
  const save = (format) => async (edges) => {
    const chosen = edges.length < graph.edges.length ? edges.map((edge) => edge.id) : null;
    const response = await ask("export/", { method: "POST", body: JSON.stringify({ format, edges: chosen }) });
    download(await response.blob(), response.headers.get("Content-Disposition").match(/filename="(.*)"/)[1]);
  };
  return {
    actions,
    libraries: loadLibraries,
    exports: Object.entries(EXPORTS).map(([format, name]) => ({ name, save: save(format) })),
    evidence: async (edge, kind, page) =>
      (await ask(`edges/${edge.id}/evidence/?${new URLSearchParams({ predicted: kind === "predicted", page, page_size: 10 })}`)).json(),
  };
}

const status = document.getElementById("gathering");
try {
  // The explorer's modules load while the server gathers.
  const [graph, { Explorer }] = await Promise.all([ask("").then((response) => response.json()), import("./explorer.js")]);
  status.hidden = true;
  if (graph.edges.length) new Explorer(document.getElementById("explorer"), graph, source(graph));
  else document.getElementById("nothing").hidden = false;
} catch (error) {
  Object.assign(fill(status, error.message), { className: "notice error", hidden: false });
}
