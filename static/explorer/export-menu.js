// The Export menu: the source's files, and the diagram as SVG.

import { fill, h } from "../common/dom.js";
import { toSvg } from "./svg-export.js";
import { download } from "./widgets.js";

/** Returns the SVG button, whose text the explorer keeps up to date. */
export function fillExportMenu(explorer) {
  const { graph, source, parts, showErrors } = explorer;
  const button = (name, save) => h("button", { onclick: () => showErrors(save) }, name);
  const files = (source.exports ?? []).map(({ name, save }) => button(name, async () => save(await filteredData(explorer))));
  const svg = button("", () => saveSvg(explorer));
  const hint = h("p.hint", {}, `Of the relations ${graph.causal ? "and factors " : ""}that pass the filters`);
  fill(parts.exports.querySelector("div"), hint, files, svg);
  return svg;
}

async function filteredData(explorer) {
  await explorer.factorSearch;
  const { graph, edges, settings, matchingFactors } = explorer;
  return { edges, evidence: settings.evidence, factors: graph.causal && graph.selectFactors(settings, matchingFactors) };
}

async function saveSvg(explorer) {
  const onScreen = await explorer.diagram;
  const diagram = onScreen ?? (await explorer.createDiagram(() => true));
  const { graph, settings, canvas } = explorer;
  const kind = !graph.causal && settings.evidence !== "all" ? `, ${settings.evidence} only` : "";
  const filters = graph.data.filters ? `; ${graph.data.filters}` : "";
  const positionOf = (node) => (onScreen ? canvas.position(node.id) : node.position);
  download(toSvg(graph, diagram, positionOf, explorer.diagramCaption() + kind + filters), graph.causal ? "causes.svg" : "knowledge.svg");
}
