// Lists of edges in sequence: the paths between two nodes, and an edge's mediators and confounders.

import { counted, h } from "../common/dom.js";
import { MAX_PATHS, MAX_PATH_LENGTH } from "./path-search.js";
import { signProduct } from "./signs.js";
import { labelTag } from "./widgets.js";

function stepButton(graph, edge, selectEdge, { backwards } = {}) {
  const label = graph.labelOf(edge);
  const title = `${graph.nameOf(edge.head)} ${label.verb} ${graph.nameOf(edge.tail)}: ${counted(edge.papers, "paper")}`;
  const tag = labelTag(label, true, backwards ? `${label.back} ${label.name}` : undefined);
  return [" ", h("button.step", { title, onclick: (event) => selectEdge(edge, { byKeyboard: event.detail === 0 }) }, tag), " "];
}

function pathItem(graph, path, selectEdge) {
  const overall = path.length > 1 && h("span.hint", {}, ` · overall sign: ${signProduct(path)}`);
  return h(
    "li",
    {},
    graph.nameOf(path[0].head),
    path.map((edge) => [...stepButton(graph, edge, selectEdge), graph.nameOf(edge.tail)]),
    overall,
  );
}

export function pathList(graph, settings, { selectEdge }) {
  const paths = graph.paths(settings);
  if (paths.length) {
    const heading = paths.length === MAX_PATHS ? `The ${MAX_PATHS} shortest paths` : counted(paths.length, "path");
    return [
      h("p.hint", {}, `${heading}, of up to ${MAX_PATH_LENGTH} steps. Click a step to read its sentences.`),
      h(
        "ol",
        {},
        paths.map((path) => pathItem(graph, path, selectEdge)),
      ),
    ];
  }
  const back = graph.paths({ ...settings, node: settings.to, to: settings.node }).length;
  const advice = back ? "There is one the other way: press Reverse." : "Loosen the filters, or choose another concept.";
  return h("p", {}, `No path of up to ${MAX_PATH_LENGTH} steps follows the arrows and passes the filters. ${advice}`);
}

export function mediatorsAndConfounders(graph, edge, settings, { selectEdge }) {
  if (!edge.predicted) return null;
  const { mediators, confounders } = graph.mediatorsAndConfounders(edge, settings);
  const [from, to] = [edge.head, edge.tail].map((id) => graph.nameOf(id));
  const confounderItem = ([toCause, toEffect]) =>
    h(
      "li",
      {},
      from,
      stepButton(graph, toCause, selectEdge, { backwards: true }),
      h("b", {}, graph.nameOf(toCause.head)),
      stepButton(graph, toEffect, selectEdge),
      to,
    );
  const mediatorItem = ([first, second]) =>
    h(
      "li",
      {},
      from,
      stepButton(graph, first, selectEdge),
      h("b", {}, graph.nameOf(first.tail)),
      stepButton(graph, second, selectEdge),
      to,
    );
  const list = (pairs, noun, meaning, item) =>
    pairs.length > 0 &&
    h(
      "details.steps",
      { open: pairs.length <= 2 },
      h("summary", {}, counted(pairs.length, noun), h("span.hint", {}, ` ${meaning}`)),
      h("ul", {}, pairs.map(item)),
    );
  if (!mediators.length && !confounders.length) return h("p.hint", {}, "No mediator or confounder passes the filters.");
  return [list(mediators, "mediator", "between the two", mediatorItem), list(confounders, "confounder", "acting on both", confounderItem)];
}
