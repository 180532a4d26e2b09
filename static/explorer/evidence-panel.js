// The panel that lists the sentences behind an edge.

import { counted, fill, h } from "../common/dom.js";
import { isAgainst } from "./knowledge-graph.js";
import { SIGNS } from "./signs.js";
import { edgeTag, kindTag, paperLink } from "./widgets.js";

const CAUSAL_TITLES = { predicted: "For", negated: "Against" };
const TITLES = { curated: "Curated", predicted: "Predicted", negated: "Against", predicted_negated: "Predicted against" };

/** The sentences behind one edge, with each kind of evidence in a list of its own. `about` goes above them. */
export function showEvidence(panel, edge, about, { graph, settings, source, showErrors }) {
  panel.scrollTop = 0;
  if (!edge) return fill(panel, h("h2", {}, "Who says so?"), h("p.hint", {}, "Pick a relation to read the sentences behind it."));
  const [first, second] = graph.ends(edge, graph.focusIds(settings.node)).map((id) => graph.nameOf(id));
  const kinds = graph.kinds(settings).filter((kind) => edge[kind]);
  const title = h("h2", {}, first, " ", edgeTag(graph, edge, kinds, graph.labelOf(edge).verb), " ", second);
  const lists = kinds.map((kind) =>
    sentenceList(edge, kind, edge[kind], { title: (graph.causal ? CAUSAL_TITLES : TITLES)[kind], unit: graph.data.unit, source, showErrors }),
  );
  const opposite = graph.causal && graph.oppositeOf(edge);
  if (opposite) lists.push(sentenceList(opposite, "predicted", edge.opposed, { title: "The opposite sign", source, showErrors }));
  const denial = kinds.slice(1).find(isAgainst);
  const target = lists[denial ? kinds.indexOf(denial) : 1];
  const skip = () => {
    target.focus({ preventScroll: true });
    // On a narrow screen the page scrolls, and the panel does not.
    if (panel.scrollHeight > panel.clientHeight) panel.scrollTop = target.offsetTop - 8;
    else target.scrollIntoView({ block: "nearest" });
  };
  const against = edge[denial] ?? edge.opposed;
  const skipping = against ? `Contradicted in ${counted(against.papers, "paper")}: skip to that` : "Skip to the predicted";
  const shortcut = lists.length > 1 && (against || edge[kinds[0]].sentences > 1) && h("button.link.hint", { onclick: skip }, skipping);
  return fill(panel, title, about, shortcut, lists);
}

/** `subject` is an edge or a factor. */
export function sentenceList(subject, kind, { sentences, papers }, { title, unit = "sentence", source, showErrors }) {
  const more = h("button.small.more", { hidden: true, onclick: () => showErrors(load) }, `More ${unit}s`);
  const articles = h("div");
  let page = 0;

  async function load() {
    more.disabled = true;
    try {
      const { results, next } = await source.evidence(subject, kind, page + 1);
      page += 1;
      more.hidden = !next;
      articles.append(...results.map((sentence) => article(sentence, kind, source, showErrors)));
      if (!articles.children.length) fill(articles, h("p.hint", {}, "These have been labelled since the page was loaded. Reload it."));
    } finally {
      more.disabled = false;
    }
  }

  showErrors(load);
  const heading = h("h3", {}, title, h("span.hint", {}, ` ${counted(sentences, unit)} in ${counted(papers, "paper")}`));
  return h("div", { tabindex: -1 }, heading, articles, more);
}

/** The relation's attributes, then each mention's under its words, then the paper's. */
function attributeTags(sentence) {
  const wordsOf = (end) => sentence.pieces.flatMap(([text, part]) => (part === end ? [text] : [])).join(" ") || "mention";
  const owners = [
    ["", sentence.attributes],
    [`${wordsOf("head")} · `, sentence.head_attributes],
    [`${wordsOf("tail")} · `, sentence.tail_attributes],
    ["paper · ", sentence.document_attributes],
  ];
  const tags = owners.flatMap(([owner, attributes = {}]) =>
    Object.entries(attributes).map(([name, value]) => h("span.tag", {}, owner + (value === true ? name : `${name}: ${value}`))),
  );
  return tags.length > 0 && h("div.row.attributes", {}, tags);
}

function article(sentence, kind, source, showErrors) {
  const sure = sentence.confidence == null ? "" : `, ${Math.round(sentence.confidence * 100)}%`;
  const about = [sentence.title, sentence.year].filter(Boolean).join(", ");
  const tag = kind !== "factor" && kindTag(kind, (sentence.certainty || kind.replace("_", " ")) + sure);
  // The sign of a denial would read as a claim.
  const sign =
    kind !== "negated" &&
    Boolean(sentence.sign) &&
    h(`span.label.${SIGNS[sentence.sign].hue}`, {}, sentence.sign === "unknown" ? "sign unknown" : sentence.sign);
  return h(
    `article.${kind}`,
    { "data-sign": sentence.sign || "" },
    h("div.row", {}, paperLink(sentence.document, sentence.link), tag, sign, about && h("span.hint", {}, about)),
    h(
      "p.quote",
      {},
      sentence.pieces.map(([text, part]) => (part ? h(`mark.${part}`, {}, text) : text)),
    ),
    attributeTags(sentence),
    source.actions?.(sentence, showErrors),
  );
}
