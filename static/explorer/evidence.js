import { fill, h } from "../editor/dom.js";
import { capitalised, count, kindTag, kindsOf, labelTag, paperLink } from "./parts.js";

/** The sentences behind one edge, with the curated and the predicted in lists of their own. */
export function showEvidence(panel, { network, edge, settings, source, attempt }) {
  panel.scrollTop = 0;
  if (!edge) return fill(panel, h("h2", {}, "Who says so?"), h("p.hint", {}, "Pick a relation to read the sentences behind it."));
  const [first, second] = network.ends(edge, network.family(settings.node)).map((id) => network.nameOf(id));
  const kinds = kindsOf(settings).filter((kind) => edge[kind]);
  const title = h("h2", {}, first, " ", labelTag(network.labels.get(edge.label), kinds.includes("curated")), " ", second);
  const lists = kinds.map((kind) => list(edge, kind, source, attempt));
  const skip = () => {
    lists[1].focus({ preventScroll: true });
    panel.scrollTop = lists[1].offsetTop - 8;
  };
  const shortcut = lists.length > 1 && edge.curated.sentences > 1 && h("button.link.hint", { onclick: skip }, "Skip to the predicted");
  return fill(panel, title, shortcut, lists);
}

function list(edge, kind, source, attempt) {
  const { sentences, papers } = edge[kind];
  const more = h("button.small.more", { hidden: true, onclick: () => attempt(load) }, "More sentences");
  const articles = h("div");
  let page = 0;

  async function load() {
    more.disabled = true;
    try {
      const { results, next } = await source.evidence(edge, kind, page + 1);
      page += 1;
      more.hidden = !next;
      articles.append(...results.map((sentence) => article(sentence, kind, source, attempt)));
      if (!articles.children.length) fill(articles, h("p.hint", {}, "These have been labelled since the page was loaded. Reload it."));
    } finally {
      more.disabled = false;
    }
  }

  attempt(load);
  const heading = h("h3", {}, capitalised(kind), h("span.hint", {}, ` ${count(sentences, "sentence")} in ${count(papers, "paper")}`));
  return h("div", { tabindex: -1 }, heading, articles, more);
}

function article(sentence, kind, source, attempt) {
  const sure = sentence.confidence == null ? "" : `, ${Math.round(sentence.confidence * 100)}%`;
  const about = [sentence.title, sentence.year].filter(Boolean).join(", ");
  return h(
    `article.${kind}`,
    {},
    h("div.row", {}, paperLink(sentence.document, sentence.link), kindTag(kind, kind + sure), about && h("span.hint", {}, about)),
    h("p.quote", {}, sentence.pieces.map(([text, part]) => (part ? h(`mark.${part}`, {}, text) : text))),
    source.actions?.(sentence, attempt),
  );
}
