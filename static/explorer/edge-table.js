import { h } from "../common/dom.js";
import { capitalised, count, kindTag, labelTag, paperLink } from "./widgets.js";

const PAGE = 25;
const CAUSAL_KINDS = { predicted: "for", negated: "against" };

/** The page of the table that the settings ask for. */
export function pageOf(all, settings) {
  const pages = Math.max(1, Math.ceil(all.length / PAGE));
  const page = Math.min(Math.max(1, Math.trunc(Number(settings.page)) || 1), pages);
  return { page, pages, rows: all.slice((page - 1) * PAGE, page * PAGE) };
}

export function pager({ page, pages }, actions) {
  const turn = (to, text) => h("button.small", { disabled: to < 1 || to > pages, onclick: () => actions.turn(to) }, text);
  const place = h("span.hint", {}, `Page ${page} of ${pages}`);
  return pages > 1 && h("nav.row.pages", { "aria-label": "Pages" }, turn(page - 1, "← Previous"), place, turn(page + 1, "Next →"));
}

export function table(network, edges, settings, actions) {
  const paged = pageOf(edges, settings);
  const family = network.family(settings.node);
  const [first, relation, second] = network.headings.map(capitalised);
  const attributes = [...network.attributes.keys()].map((name) => h("th.attribute", {}, capitalised(name)));
  return [
    h(
      "table.stacked",
      {},
      h("thead", {}, h("tr", {}, h("th", {}, first), h("th.relation", {}, relation), h("th", {}, second), attributes, h("th.papers", {}, "Papers"))),
      h("tbody", {}, paged.rows.map((edge) => row(network, edge, family, settings, actions))),
    ),
    pager(paged, actions),
  ];
}

function row(network, edge, family, settings, actions) {
  const ends = network.ends(edge, family);
  const [first, second] = ends.map((id) =>
    h(`button.name${family.size && !family.has(id) ? ".other" : ""}`, { onclick: () => actions.choose(id) }, network.nameOf(id)),
  );
  const kinds = network.kinds(settings).filter((kind) => edge[kind]);
  const read = h(
    "button.support.reads",
    { title: "Read the sentences", onclick: (event) => actions.read(edge, { byKeyboard: event.detail === 0 }) },
    kinds.map((kind) => kindTag(kind, `${edge[kind].papers.toLocaleString("en")} ${network.causal ? CAUSAL_KINDS[kind] : kind}`)),
    edge.opposed && kindTag("negated", `${edge.opposed.papers.toLocaleString("en")} opposite`),
    h("span.unseen", {}, `: read the sentences on ${ends.map((id) => network.nameOf(id)).join(" and ")}`),
  );
  return h(
    "tr",
    { "data-edge": edge.id, onclick: (event) => event.target.closest("a, button") || actions.read(edge) },
    h("td", {}, first),
    h("td", {}, labelTag(network.labelOf(edge), network.causal || kinds.includes("curated"))),
    h("td", {}, second),
    [...network.attributes.keys()].map((name) => h("td", { "data-heading": capitalised(name) }, edge.attributes?.[name])),
    h("td.papers", {}, read, cited(network, edge[kinds[0]], kinds[0])),
  );
}

/** Of one kind alone, so that a paper is never taken for curated when it is not. */
function cited(network, support, kind) {
  const names = support.cited.slice(0, 2);
  const rest = support.papers - names.length;
  const links = names.map((name) => [paperLink(name, network.links.get(name), { tabindex: -1 }), " "]);
  return h("p.cited", { title: `${count(support.sentences, `${kind} sentence`)}` }, links, rest > 0 && `+${rest}`);
}
