// A graph as a table and a picture, with the sentences behind each edge. It fills templates/graph/explorer.html.
//
// `data` is a Graph (models_app/graph/structs.py) or a CausalGraph (models_app/causal/explorer.py), which adds
// factors. `source` supplies the rest:
//   evidence(edge, kind, page)  a promise of {results, next}; kind is "curated", "predicted", "negated" or
//                               "predicted_negated", or else "factor", with a factor in place of the edge
//   find(name)                  a promise of [{node, exact, alias}], as from models_app/graph/search.py
//   actions(sentence, run)      optional: an element to show under a sentence; `run(task)` shows a failed task's error
//   exports                     optional: [{name, save({edges, evidence, factors})}], each given what the filters let through
//   libraries()                 optional: a promise that Cytoscape.js and d3-force have loaded

import { counted, fill, h } from "../common/dom.js";
import { CausalGraph } from "./causal-graph.js";
import { CytoscapeView } from "./cytoscape-view.js";
import { buildDiagram } from "./diagram.js";
import { edgeTable } from "./edge-table.js";
import { showEvidence } from "./evidence-panel.js";
import { fillExportMenu } from "./export-menu.js";
import { classOptions, factorTable, showFactor } from "./factor-table.js";
import { facets, nodeHeader, pathHeader, showSettings } from "./filters.js";
import { EVIDENCE_KINDS, KnowledgeGraph } from "./knowledge-graph.js";
import { pageOf } from "./pagination.js";
import { mediatorsAndConfounders, pathList } from "./path-list.js";
import { searchBox } from "./search-box.js";

const MAX_DRAWN = 5000;
const FACTOR_FILTERS = ["named", "kind", "route", "effect"];
// A change to any other setting changes which edges are selected.
const NOT_FILTERS = ["edge", "view", "page", "most", "factor", ...FACTOR_FILTERS];

/** The settings live in the URL's fragment, so that Back works and a view can be shared. */
function settingsFromUrl({ defaults, views }) {
  const settings = { ...defaults, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  if (!EVIDENCE_KINDS.includes(settings.evidence)) settings.evidence = "all";
  if (!views.includes(settings.view)) settings.view = defaults.view;
  return settings;
}

export class Explorer {
  constructor(root, data, source) {
    Object.assign(this, { root, source, graph: data.factors ? new CausalGraph(data) : new KnowledgeGraph(data) });
    // On a phone, the names in a picture of fifty nodes are too small to read.
    if (this.graph.defaults.view === "graph" && matchMedia("(max-width: 640px)").matches) this.graph.defaults.view = "table";
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
    this.canvas = new CytoscapeView(this.parts.canvas, this.graph, { onNode: this.selectNode, onEdge: (id) => this.selectEdge({ id }) });
    searchBox(this.parts.search, this.parts.matches, this, this.selectNode);
    this.parts.search.placeholder = this.parts.search.ariaLabel = `Find a ${data.noun}`;
    fill(this.parts.facets, facets(this.graph, this.filter));
    if (this.graph.causal) this.setUpCausalControls();
    this.parts.svg = fillExportMenu(this);
    this.listen();
    root.hidden = false;
    this.show(settingsFromUrl(this.graph));
  }

  /** Shows another view of a project's knowledge, under the settings in the address. */
  replaceGraph(data) {
    Object.assign(this, { graph: new KnowledgeGraph(data), settings: undefined, openItem: undefined });
    fill(this.parts.facets, facets(this.graph, this.filter));
    this.show(settingsFromUrl(this.graph));
  }

  setUpCausalControls() {
    const { graph, parts } = this;
    const { disease, entities_by: entitiesBy } = graph.data;
    searchBox(parts.destination, parts.destinations, this, (to) => this.selectNode(this.settings.node, { to }));
    fill(parts.classes, classOptions(graph));
    parts.named.addEventListener("input", () => this.filter({ named: parts.named.value }));
    fill(parts.origin, disease && `Disease: ${disease}. `, `Entities found by: ${entitiesBy}`);
  }

  listen() {
    const { root, parts } = this;
    root.addEventListener("change", ({ target }) => {
      const [name, value] = [target.dataset.setting, target.type === "checkbox" && !target.checked ? "" : target.value];
      if (name && value !== (this.settings[name] ?? "")) this.filter({ [name]: value });
    });
    root.addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.view) this.change({ view: dataset.view, ...([dataset.view, this.settings.view].includes("factors") && { page: "1" }) });
      if (dataset.zoom) this.canvas.zoom(Number(dataset.zoom) || dataset.zoom);
    });
    document.addEventListener("click", ({ target }) => target.closest("summary") || (parts.exports.open = false));
    root.addEventListener("keydown", ({ key, target }) => {
      if (key !== "Escape") return;
      parts.exports.open = false;
      if (parts.evidence.contains(target)) this.listing.querySelector('[aria-current="true"] .reads')?.focus();
    });
    parts.back.addEventListener("click", () => {
      const row = this.settings.view !== "graph" && this.listing.querySelector('[aria-current="true"]');
      (row || parts.count).scrollIntoView({ block: row ? "center" : "start" });
    });
    addEventListener("popstate", () => this.show(settingsFromUrl(this.graph)));
  }

  get listing() {
    return this.settings.view === "factors" ? this.parts.factors : this.parts.table;
  }

  /** Runs something that can fail, and says so if it does. */
  showErrors = async (work) => {
    try {
      await work();
    } catch (error) {
      fill(this.parts.problem, error.message).hidden = false;
      this.parts.problem.scrollIntoView({ block: "nearest" });
    }
  };

  selectNode = (node, also) => {
    this.change({ node, to: "", edge: "", page: "1", ...also }, { remember: true });
    (this.parts.focus.querySelector("h2") ?? this.parts.focus.querySelector("button"))?.focus();
  };

  filter = (changes) => this.change({ ...changes, page: "1" });

  selectEdge = (edge, { byKeyboard } = {}) => {
    this.change({ edge: edge.id });
    this.revealEvidence(byKeyboard);
  };

  selectFactor = (factor, { byKeyboard }) => {
    this.change({ factor: factor.id });
    this.revealEvidence(byKeyboard);
  };

  /** On a narrow screen the sentences are under the list, out of sight. */
  revealEvidence(byKeyboard) {
    const { back, evidence } = this.parts;
    if (back.offsetParent) back.scrollIntoView();
    if (byKeyboard) evidence.focus();
  }

  goToPage = (page) => {
    this.change({ page: String(page) });
    this.listing.querySelector("tbody button").focus();
  };

  change(changes, { remember } = {}) {
    const settings = { ...this.settings, ...changes };
    const nonDefault = Object.entries(settings).filter(([name, value]) => value !== (this.graph.defaults[name] ?? ""));
    history[remember ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(nonDefault)}`);
    this.show(settings);
  }

  /** Redraws only what the change affects, so that the keyboard focus and the graph's zoom survive. */
  show(settings) {
    const before = this.settings;
    const changed = new Set(Object.keys({ ...before, ...settings }).filter((name) => before?.[name] !== settings[name]));
    const refiltered = [...changed].some((name) => !NOT_FILTERS.includes(name));
    const { graph, parts } = this;
    this.settings = settings;
    parts.problem.hidden = true;
    showSettings(this.root, settings);
    if (refiltered) this.select();
    if (refiltered || changed.has("page")) fill(parts.table, this.edges.length > 0 && edgeTable(graph, this.edges, settings, this));
    if (refiltered || changed.has("most")) {
      this.diagram = null;
      this.visible = graph.visible(this.edges, settings, Math.min(Math.max(1, Number(settings.most) || 1), MAX_DRAWN));
    }
    parts.none.hidden = this.edges.length > 0 || settings.view === "factors" || this.showingPaths;
    parts.picture.hidden ||= !this.claims.length;
    if (settings.view === "graph" && !this.diagram) this.showErrors(() => this.draw());
    else if (settings.view === "graph" && changed.has("view")) this.canvas.cy?.resize();
    const leftOut = this.claims.length - this.visible.edges.length;
    fill(parts.svg, `The graph as drawn, as SVG${leftOut > 0 ? ` (${counted(leftOut, "relation")} left out)` : ""}`);
    if (graph.causal && changed.has("named")) this.factorSearch = this.showErrors(() => this.findFactors(settings.named));
    if (settings.view === "factors") return this.showFactors(["view", "page", ...FACTOR_FILTERS].some((name) => changed.has(name)));
    fill(parts.count, settings.view === "graph" ? this.diagramCaption() : counted(this.claims.length, "relation") + this.denialsNote(""));
    // An edge's mediators and confounders follow the filters.
    this.showEdge(changed.has("evidence") || changed.has("node") || (graph.causal && refiltered));
  }

  select() {
    const { graph, parts, settings } = this;
    this.edges = graph.select(settings);
    this.claims = graph.claims(this.edges, settings);
    this.showingPaths = Boolean(graph.causal && graph.wantsPaths(settings));
    fill(parts.focus, this.showingPaths ? pathHeader(graph, settings, this) : nodeHeader(graph, this.edges, settings, this));
    if (!graph.causal) return;
    const from = graph.nodes.get(settings.node);
    parts.destination.disabled = !from;
    parts.destination.placeholder = from ? `Paths from ${from.name} to…` : "For paths, first find where they start";
    fill(parts.paths, this.showingPaths && pathList(graph, settings, this)).hidden = !this.showingPaths;
  }

  /** Says how much of the selection the diagram shows. */
  diagramCaption() {
    const { edges, nodes, paths, among } = this.visible;
    const [all, number] = [counted(this.claims.length, "relation"), (size) => size.toLocaleString("en")];
    if (paths?.length < among) return `The first ${paths.length} of ${among} paths`;
    if (nodes?.size < among)
      return `The ${number(nodes.size)} most central of ${number(among)} concepts, with ${number(edges.length)} of ${all}`;
    const drawn = edges.length < this.claims.length ? `The ${number(edges.length)} best supported of ${all}` : all;
    return drawn + this.denialsNote(" (not drawn)");
  }

  denialsNote(ending) {
    const denied = this.edges.length - this.claims.length;
    return denied ? `, and ${counted(denied, "pair")} with only negated evidence${ending}` : "";
  }

  showEdge(stale) {
    const { graph, settings, parts } = this;
    // With no node chosen, no edge opens by itself: reading a sentence should be the user's choice.
    const first = graph.nodes.has(settings.node) ? pageOf(this.edges, settings).rows[0] : undefined;
    // A mediator's edge need not touch the chosen node.
    const edge = (graph.causal ? graph.filteredEdges(settings) : this.edges).find((each) => each.id === settings.edge) ?? first ?? null;
    for (const row of parts.table.querySelectorAll("[data-edge]")) row.ariaCurrent = String(row.dataset.edge === edge?.id);
    if (edge === this.openItem && !stale) return;
    this.openItem = edge;
    this.canvas.highlightEdge(edge?.id ?? "");
    const about = edge &&
      graph.causal && [h("p.hint", {}, `Review: ${edge.attributes.review}`), mediatorsAndConfounders(graph, edge, settings, this)];
    showEvidence(parts.evidence, edge, about, this);
  }

  async findFactors(name) {
    const matches = name?.trim() ? await this.source.find(name) : null;
    if (name !== this.settings.named) return;
    this.matchingFactors = matches && new Set(matches.map(({ node }) => node));
    if (this.settings.view === "factors") this.showFactors(true);
  }

  showFactors(relist) {
    const { graph, settings, parts } = this;
    const factors = graph.selectFactors(settings, this.matchingFactors);
    if (relist) fill(parts.factors, factorTable(graph, factors, settings, this));
    fill(parts.count, `${counted(factors.length, "factor")}, ranked by papers`);
    const factor = factors.find((each) => each.id === settings.factor) ?? pageOf(factors, settings).rows[0];
    for (const row of parts.factors.querySelectorAll("[data-factor]")) row.ariaCurrent = String(row.dataset.factor === factor?.id);
    if (factor && factor === this.openItem) return;
    this.openItem = factor;
    showFactor(parts.evidence, factor, this);
  }

  async createDiagram(wanted) {
    await this.source.libraries?.();
    const { clientWidth, clientHeight } = this.parts.canvas;
    return buildDiagram(this.graph, this.visible, this.settings, { aspect: clientWidth / clientHeight || 1.4, wanted });
  }

  async draw() {
    const { canvas } = this.parts;
    canvas.ariaBusy = "true";
    const pending = (this.diagram = this.createDiagram(() => this.diagram === pending && this.settings.view === "graph"));
    const diagram = await pending.catch((error) => {
      this.diagram = null;
      throw error;
    });
    if (this.diagram !== pending) return;
    if (!diagram) return void (this.diagram = null);
    this.canvas.draw(diagram);
    this.canvas.highlightEdge(this.openItem?.id ?? "");
    canvas.ariaBusy = "false";
  }
}
