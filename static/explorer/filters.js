// The explorer's filters, and the header that names the chosen node or path.

import { h } from "../common/dom.js";
import { hiddenLabels } from "./knowledge-graph.js";
import { capitalised, labelTag } from "./widgets.js";

const SUGGESTED_NODES = 7;
const MAX_ALIASES = 8;

export function facets(graph, change) {
  const used = new Set(graph.data.edges.map((edge) => edge.label));
  const labels = graph.data.labels.filter((label) => used.has(label.name));
  const onchange = () =>
    change({
      hide: boxes
        .filter((box) => !box.checked)
        .map((box) => box.value)
        .join("\n"),
    });
  const boxes = labels.map((label) => h("input", { type: "checkbox", value: label.name, "data-label": true, onchange }));
  const menus = [...graph.attributes].map(([name, values]) => {
    const options = [h("option", { value: "" }, "any"), values.map((value) => h("option", { value }, value))];
    return h("label.choice", {}, capitalised(name), h("select", { "data-setting": `with:${name}` }, options));
  });
  return [labels.map((label, index) => h("label", {}, boxes[index], labelTag(label, true, graph.causal ? label.name : undefined))), menus];
}

export function showSettings(root, settings) {
  const hidden = hiddenLabels(settings);
  for (const box of root.querySelectorAll("[data-label]")) box.checked = !hidden.has(box.value);
  for (const input of root.querySelectorAll("[data-setting]")) {
    const value = settings[input.dataset.setting] ?? "";
    if (input.type === "checkbox") input.checked = Boolean(value);
    else if (input.value !== value) input.value = value;
  }
  for (const button of root.querySelectorAll("[data-view]")) button.ariaPressed = String(button.dataset.view === settings.view);
  for (const part of root.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.split(" ").includes(settings.view);
}

function namesLine(heading, names) {
  const first = names.slice(0, MAX_ALIASES).join(", ");
  return h("p.hint", { title: names.join(", ") }, `${heading}: ${first}${names.length > MAX_ALIASES ? ", …" : ""}`);
}

export function nodeHeader(graph, edges, settings, { selectNode }) {
  const chip = (id) => h("button.chip", { onclick: () => selectNode(id) }, graph.nameOf(id));
  const node = graph.nodes.get(settings.node);
  if (!node) {
    const best = graph.ranked(graph.claims(edges, settings)).slice(0, SUGGESTED_NODES);
    return [best.length > 0 && h("span.hint", {}, graph.causal ? "Most central" : "Most connected"), best.map(chip)];
  }
  const aliases = node.aliases ?? [];
  const narrower = graph.narrower(node.id);
  const broader = (node.within ?? []).filter((id) => graph.nodes.has(id));
  return [
    h("h2", { tabindex: -1 }, graph.nameOf(node.id)),
    node.concept && node.concept !== node.name && h("code", {}, node.concept),
    node.centrality && h("span.hint", {}, `centrality ${node.centrality.toLocaleString("en", { maximumSignificantDigits: 2 })}`),
    narrower.length > 0 && [h("span.hint", {}, "including"), narrower.map((each) => chip(each.id))],
    broader.length > 0 && [h("span.hint", {}, "within"), broader.map(chip)],
    h("span.grow"),
    h("button.link", { onclick: () => selectNode("") }, `All ${graph.data.noun}s`),
    node.gathers && namesLine("Gathers", node.gathers),
    aliases.length > 0 && namesLine("Also written", aliases),
  ];
}

export function pathHeader(graph, { node, to }, { selectNode }) {
  return [
    h("h2", { tabindex: -1 }, `From ${graph.nameOf(node)} to ${graph.nameOf(to)}`),
    h("button.small", { onclick: () => selectNode(to, { to: node }) }, "Reverse"),
    h("span.grow"),
    h("button.link", { onclick: () => selectNode(node) }, "Leave the paths"),
  ];
}
