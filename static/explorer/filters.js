// The explorer's filters, and the line that says which node is chosen.

import { h } from "../common/dom.js";
import { hiddenLabels } from "./knowledge-graph.js";
import { capitalised, labelTag } from "./widgets.js";

const STARTS = 7;
const MOST_NAMED = 8;

export function facets(network, change) {
  const used = new Set(network.graph.edges.map((edge) => edge.label));
  const labels = network.graph.labels.filter((label) => used.has(label.name));
  const onchange = () => change({ hide: boxes.filter((box) => !box.checked).map((box) => box.value).join("\n") });
  const boxes = labels.map((label) => h("input", { type: "checkbox", value: label.name, "data-label": true, onchange }));
  const menus = [...network.attributes].map(([name, values]) => {
    const options = [h("option", { value: "" }, "any"), values.map((value) => h("option", { value }, value))];
    return h("label.choice", {}, capitalised(name), h("select", { "data-setting": `with:${name}` }, options));
  });
  return [labels.map((label, index) => h("label", {}, boxes[index], labelTag(label, true, network.causal ? label.name : undefined))), menus];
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

export function focusLine(network, edges, settings, { choose }) {
  const chip = (id) => h("button.chip", { onclick: () => choose(id) }, network.nameOf(id));
  const node = network.nodes.get(settings.node);
  if (!node) {
    const best = network.ranked(edges).slice(0, STARTS);
    return [best.length > 0 && h("span.hint", {}, network.causal ? "Most central" : "Most connected"), best.map(chip)];
  }
  const aliases = node.aliases ?? [];
  const narrower = network.narrower(node.id);
  const broader = (node.within ?? []).filter((id) => network.nodes.has(id));
  return [
    h("h2", { tabindex: -1 }, network.nameOf(node.id)),
    node.concept && node.concept !== node.name && h("code", {}, node.concept),
    node.centrality && h("span.hint", {}, `centrality ${node.centrality.toLocaleString("en", { maximumSignificantDigits: 2 })}`),
    narrower.length > 0 && [h("span.hint", {}, "including"), narrower.map((each) => chip(each.id))],
    broader.length > 0 && [h("span.hint", {}, "within"), broader.map(chip)],
    h("span.grow"),
    h("button.link", { onclick: () => choose("") }, `All ${network.graph.noun}s`),
    aliases.length > 0 &&
      h("p.hint", { title: aliases.join(", ") }, `Also written: ${aliases.slice(0, MOST_NAMED).join(", ")}${aliases.length > MOST_NAMED ? ", …" : ""}`),
  ];
}

export function pathLine(network, { node, to }, { choose }) {
  return [
    h("h2", { tabindex: -1 }, `From ${network.nameOf(node)} to ${network.nameOf(to)}`),
    h("button.small", { onclick: () => choose(to, { to: node }) }, "Reverse"),
    h("span.grow"),
    h("button.link", { onclick: () => choose(node) }, "Leave the paths"),
  ];
}
