// Small elements that several of the explorer's views use.

import { h } from "../common/dom.js";

const TAGS = { curated: "span.tag.good", predicted: "span.tag.predicted", negated: "span.tag.warn" };

export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

export const kindTag = (kind, text) => h(TAGS[kind], {}, text);

/** A label's tag. Unless `confirmed` by a person, it is dashed and in italics, like a suggestion in the editor. */
export function labelTag(label, confirmed, text = label.directed ? `${label.name} ${label.arrow ?? "→"}` : label.name) {
  return h(`span.label.${label.hue}${confirmed ? "" : ".suggested"}`, {}, text);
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
