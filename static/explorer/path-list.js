// Edges in a row: the paths between two nodes, and an edge's mediators and confounders.

import { h } from "../common/dom.js";
import { LONGEST_PATH, MOST_PATHS } from "./causal-graph.js";
import { count, labelTag } from "./widgets.js";
import { productOf } from "./signs.js";

function step(network, edge, read, { backwards } = {}) {
  const label = network.labelOf(edge);
  const title = `${network.nameOf(edge.head)} ${label.verb} ${network.nameOf(edge.tail)}: ${count(edge.papers, "paper")}`;
  const tag = labelTag(label, true, backwards ? `${label.back} ${label.name}` : undefined);
  return [" ", h("button.step", { title, onclick: (event) => read(edge, { byKeyboard: event.detail === 0 }) }, tag), " "];
}

function pathItem(network, path, read) {
  const overall = path.length > 1 && h("span.hint", {}, ` · overall sign: ${productOf(path)}`);
  return h("li", {}, network.nameOf(path[0].head), path.map((edge) => [...step(network, edge, read), network.nameOf(edge.tail)]), overall);
}

export function pathList(network, settings, { read }) {
  const paths = network.paths(settings);
  if (paths.length) {
    const heading = paths.length === MOST_PATHS ? `The ${MOST_PATHS} shortest paths` : count(paths.length, "path");
    return [h("p.hint", {}, `${heading}, of up to ${LONGEST_PATH} steps. Click a step to read its sentences.`), h("ol", {}, paths.map((path) => pathItem(network, path, read)))];
  }
  const back = network.paths({ ...settings, node: settings.to, to: settings.node }).length;
  const advice = back ? "There is one the other way: press Reverse." : "Loosen the filters, or choose another concept.";
  return h("p", {}, `No path of up to ${LONGEST_PATH} steps follows the arrows and passes the filters. ${advice}`);
}

export function triangles(network, edge, settings, { read }) {
  if (!edge.predicted) return null;
  const { mediators, confounders } = network.triangles(edge, settings);
  const [from, to] = [edge.head, edge.tail].map((id) => network.nameOf(id));
  const fork = ([toCause, toEffect]) =>
    h("li", {}, from, step(network, toCause, read, { backwards: true }), h("b", {}, network.nameOf(toCause.head)), step(network, toEffect, read), to);
  const relay = ([first, second]) =>
    h("li", {}, from, step(network, first, read), h("b", {}, network.nameOf(first.tail)), step(network, second, read), to);
  const list = (pairs, noun, meaning, item) =>
    pairs.length > 0 &&
    h("details.steps", { open: pairs.length <= 2 }, h("summary", {}, count(pairs.length, noun), h("span.hint", {}, ` ${meaning}`)), h("ul", {}, pairs.map(item)));
  if (!mediators.length && !confounders.length) return h("p.hint", {}, "No mediator or confounder passes the filters.");
  return [list(mediators, "mediator", "between the two", relay), list(confounders, "confounder", "acting on both", fork)];
}
