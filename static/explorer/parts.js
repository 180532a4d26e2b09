import { h } from "../editor/dom.js";

export const KINDS = ["curated", "predicted"];

export const kindsOf = (settings) => (settings.evidence === "all" ? KINDS : [settings.evidence]);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

export const kindTag = (kind, text) => h(kind === "curated" ? "span.tag.good" : "span.tag.predicted", {}, text);

/** Dashed and in italics, as suggestions are in the editor, where no person has confirmed it. */
export function labelTag(label, confirmed) {
  return h(`span.label.${label.hue}${confirmed ? "" : ".suggested"}`, {}, label.name, label.directed && " →");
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
