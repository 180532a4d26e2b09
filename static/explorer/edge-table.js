// The table of relations.

import { counted, h } from "../common/dom.js";
import { pageOf, pager } from "./pagination.js";
import { capitalised, edgeTag, kindTag, paperLink } from "./widgets.js";

const CAUSAL_KINDS = { predicted: "for", negated: "against" };
const KINDS = { curated: "curated", predicted: "predicted", negated: "against", predicted_negated: "predicted against" };

export function edgeTable(graph, edges, settings, actions) {
  const paged = pageOf(edges, settings);
  const focusIds = graph.focusIds(settings.node);
  const [first, relation, second] = graph.headings.map(capitalised);
  const attributes = [...graph.attributes.keys()].map((name) => h("th.attribute", {}, capitalised(name)));
  return [
    h(
      "table.stacked",
      {},
      h(
        "thead",
        {},
        h("tr", {}, h("th", {}, first), h("th.relation", {}, relation), h("th", {}, second), attributes, h("th.papers", {}, "Papers")),
      ),
      h(
        "tbody",
        {},
        paged.rows.map((edge) => row(graph, edge, focusIds, settings, actions)),
      ),
    ),
    pager(paged, actions),
  ];
}

function row(graph, edge, focusIds, settings, actions) {
  const ends = graph.ends(edge, focusIds);
  const [first, second] = ends.map((id) =>
    h(`button.name${focusIds.size && !focusIds.has(id) ? ".other" : ""}`, { onclick: () => actions.selectNode(id) }, graph.nameOf(id)),
  );
  const kinds = graph.kinds(settings).filter((kind) => edge[kind]);
  const evidenceButton = h(
    "button.support.reads",
    { title: "Read the sentences", onclick: (event) => actions.selectEdge(edge, { byKeyboard: event.detail === 0 }) },
    kinds.map((kind) => kindTag(kind, `${edge[kind].papers.toLocaleString("en")} ${(graph.causal ? CAUSAL_KINDS : KINDS)[kind]}`)),
    edge.opposed && kindTag("negated", `${edge.opposed.papers.toLocaleString("en")} opposite`),
    h("span.visually-hidden", {}, `: read the sentences on ${ends.map((id) => graph.nameOf(id)).join(" and ")}`),
  );
  return h(
    "tr",
    { "data-edge": edge.id, onclick: (event) => event.target.closest("a, button") || actions.selectEdge(edge) },
    h("td", {}, first),
    h("td", {}, edgeTag(graph, edge, kinds)),
    h("td", {}, second),
    [...graph.attributes.keys()].map((name) => h("td", { "data-heading": capitalised(name) }, edge.attributes?.[name])),
    h("td.papers", {}, evidenceButton, cited(graph, edge[kinds[0]], kinds[0])),
  );
}

/** Links to papers for one kind of evidence only, so that a predicted paper is never mistaken for a curated one. */
function cited(graph, support, kind) {
  const names = support.cited.slice(0, 2);
  const rest = support.papers - names.length;
  const links = names.map((name) => [paperLink(name, graph.links.get(name), { tabindex: -1 }), " "]);
  return h("p.cited", { title: `${counted(support.sentences, `${kind.replace("_", " ")} ${graph.data.unit ?? "sentence"}`)}` }, links, rest > 0 && `+${rest}`);
}
