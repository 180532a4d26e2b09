// The ranked table of a disease's factors, and the sentences of one.

import { counted, fill, h } from "../common/dom.js";
import { sentenceList } from "./evidence-panel.js";
import { pageOf, pager } from "./pagination.js";
import { SIGNS } from "./signs.js";

export function classOptions(graph) {
  const kinds = [...new Set(graph.data.factors.map((factor) => factor.kind))].filter(Boolean).sort();
  return [h("option", { value: "" }, "any"), kinds.map((value) => h("option", { value }, value))];
}

/** The factor's effect on the disease. Where papers disagree, both signs are shown. */
function signs({ increasing, decreasing }) {
  const stated = Object.entries({ increases: increasing, decreases: decreasing }).filter(([, papers]) => papers > 0);
  return stated.map(([sign, papers]) => [
    h(`span.label.${SIGNS[sign].hue}`, { title: `It ${sign} the disease in ${counted(papers, "paper")}` }, `${sign}: ${papers}`),
    " ",
  ]);
}

export function factorTable(graph, factors, settings, actions) {
  if (!factors.length) {
    const advice = graph.factors.size
      ? "No factor passes these filters. Clear the name, or choose any class."
      : "No factor was found. Extract again, and name a disease.";
    return h("div.empty", {}, h("p", {}, advice));
  }
  const paged = pageOf(factors, settings);
  const headings = [
    h("th.n", {}, "Rank"),
    h("th", {}, "Factor"),
    h("th.kind", {}, "Class and sign"),
    h("th.route", {}, "Route"),
    h("th.n", {}, "Papers"),
    h("th.n", {}, "Sentences"),
  ];
  const row = (factor) =>
    h(
      "tr",
      { "data-factor": factor.id, onclick: (event) => actions.selectFactor(factor, { byKeyboard: event.detail === 0 }) },
      h("td.n", {}, factor.rank.toLocaleString("en")),
      h("td", {}, h("button.name.other.reads", {}, factor.name)),
      h("td", {}, factor.kind && h("div", {}, factor.kind), signs(factor), !(factor.kind || factor.increasing || factor.decreasing) && "–"),
      h("td", { "data-heading": "Route" }, factor.route),
      Object.entries({ Papers: factor.papers, Sentences: factor.sentences }).map(([heading, number]) =>
        h("td.n", { "data-heading": heading }, number.toLocaleString("en")),
      ),
    );
  return [h("table.stacked", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, paged.rows.map(row))), pager(paged, actions)];
}

export function showFactor(panel, factor, { graph, source, showErrors, selectNode }) {
  panel.scrollTop = 0;
  if (!factor) return fill(panel, h("h2", {}, "Who says so?"), h("p.hint", {}, "Pick a factor to read the sentences that name it."));
  const relations = graph.degrees.get(factor.id);
  return fill(
    panel,
    h("h2", {}, factor.name, " ", factor.kind && h("span.tag", {}, factor.kind)),
    relations &&
      h("button.link.hint", { onclick: () => selectNode(factor.id, { view: "graph" }) }, `Draw its ${counted(relations, "relation")}`),
    sentenceList(factor, "factor", factor, { title: "Named in", source, showErrors }),
  );
}
