// Small elements that several of the explorer's views use.

import { h } from "../common/dom.js";
import { isAgainst } from "./knowledge-graph.js";

const TAGS = {
  curated: "span.tag.good",
  predicted: "span.tag.predicted",
  negated: "span.tag.warn",
  predicted_negated: "span.tag.predicted",
};

export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

export const kindTag = (kind, text) => h(TAGS[kind], {}, text);

/** A label's tag. Unless `confirmed` by a person, it is dashed and in italics, like a suggestion in the editor. */
export function labelTag(label, confirmed, text = label.directed ? `${label.name} ${label.arrow ?? "→"}` : label.name) {
  return h(`span.label.${label.hue}${confirmed ? "" : ".suggested"}`, {}, text);
}

/** An edge's label, given the kinds of evidence that it has. If they are all against it, the label reads "not …". */
export function edgeTag(graph, edge, kinds, text) {
  const label = graph.labelOf(edge);
  if (graph.causal) return labelTag(label, true, text);
  if (!isAgainst(kinds[0])) return labelTag(label, kinds[0] === "curated");
  return labelTag({ ...label, name: `not ${label.name}`, hue: "hue-none" }, kinds[0] === "negated");
}

export function paperLink(name, link, properties = {}) {
  const safe = /^https?:\/\//.test(link ?? "");
  return safe ? h("a", { href: link, target: "_blank", rel: "noreferrer", ...properties }, name) : h("span", {}, name || "unnamed");
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
