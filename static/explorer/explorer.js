// A graph as a table and a picture, with the sentences behind each edge. It fills templates/graph/explorer.html.
//
// `graph` has the shape of knowledge/graph.py's Graph, or of causal/drawing.py's CausalGraph, which adds paths and
// factors. `source` says where the rest comes from:
//   evidence(edge, kind, page)  a promise of {results, next}; kind is "curated", "predicted" or "negated", or else
//                               "factor", with a factor in place of the edge
//   find(name)                  a promise of [{node, exact, alias}], as from knowledge/search.py
//   actions(sentence, attempt)  optional: an element to show under a sentence
//   exports                     optional: [{name, save({edges, evidence, factors})}], each given what the filters let through
//   libraries()                 optional: a promise that Cytoscape.js and d3-force have loaded

import { fill, h } from "../common/dom.js";
import { Canvas } from "./cytoscape-view.js";
import { Causes } from "./causal-graph.js";
import { facets, focusLine, pathLine, showSettings } from "./filters.js";
import { showEvidence } from "./evidence-panel.js";
import { classOptions, factorTable, showFactor } from "./factor-table.js";
import { KINDS, Network } from "./knowledge-graph.js";
import { count, download } from "./widgets.js";
import { pathList, triangles } from "./path-list.js";
import { sceneOf } from "./diagram.js";
import { searchBox } from "./search-box.js";
import { svgOf } from "./svg-export.js";
import { pageOf, table } from "./edge-table.js";

const MOST_DRAWN = 5000;
const FACTOR_FILTERS = ["named", "kind", "route", "effect"];
// A change to any other setting changes which edges are selected.
const NOT_FILTERS = ["edge", "view", "page", "most", "factor", ...FACTOR_FILTERS];

/** The settings live in the address, so that Back works and a view can be shared. */
function settingsInAddress({ defaults, views }) {
  const settings = { ...defaults, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  if (!KINDS.includes(settings.evidence)) settings.evidence = "all";
  if (!views.includes(settings.view)) settings.view = defaults.view;
  return settings;
}

export class Explorer {
  constructor(root, graph, source) {
    Object.assign(this, { root, source, network: graph.factors ? new Causes(graph) : new Network(graph) });
    // On a phone, the names in a picture of fifty nodes are too small to read.
    if (this.network.defaults.view === "graph" && matchMedia("(max-width: 640px)").matches) this.network.defaults.view = "table";
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
    this.canvas = new Canvas(this.parts.canvas, this.network, { onNode: this.choose, onEdge: (id) => this.read({ id }) });
    searchBox(this.parts.search, this.parts.matches, this, this.choose);
    this.parts.search.placeholder = this.parts.search.ariaLabel = `Find a ${graph.noun}`;
    fill(this.parts.facets, facets(this.network, this.filter));
    if (this.network.causal) this.offerCauses();
    this.offerExports();
    this.listen();
    root.hidden = false;
    this.show(settingsInAddress(this.network));
  }

  offerCauses() {
    const { network, parts } = this;
    const { disease, entities_by: entitiesBy } = network.graph;
    searchBox(parts.destination, parts.destinations, this, (to) => this.choose(this.settings.node, { to }));
    fill(parts.classes, classOptions(network));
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
    addEventListener("popstate", () => this.show(settingsInAddress(this.network)));
  }

  get listing() {
    return this.settings.view === "factors" ? this.parts.factors : this.parts.table;
  }

  /** Runs something that can fail, and says so if it does. */
  attempt = async (work) => {
    try {
      await work();
    } catch (error) {
      fill(this.parts.problem, error.message).hidden = false;
      this.parts.problem.scrollIntoView({ block: "nearest" });
    }
  };

  choose = (node, also) => {
    this.change({ node, to: "", edge: "", page: "1", ...also }, { remember: true });
    (this.parts.focus.querySelector("h2") ?? this.parts.focus.querySelector("button"))?.focus();
  };

  filter = (changes) => this.change({ ...changes, page: "1" });

  read = (edge, { byKeyboard } = {}) => {
    this.change({ edge: edge.id });
    this.reveal(byKeyboard);
  };

  readFactor = (factor, { byKeyboard }) => {
    this.change({ factor: factor.id });
    this.reveal(byKeyboard);
  };

  /** On a narrow screen the sentences are under the list, out of sight. */
  reveal(byKeyboard) {
    const { back, evidence } = this.parts;
    if (back.offsetParent) back.scrollIntoView();
    if (byKeyboard) evidence.focus();
  }

  turn = (page) => {
    this.change({ page: String(page) });
    this.listing.querySelector("tbody button").focus();
  };

  change(changes, { remember } = {}) {
    const settings = { ...this.settings, ...changes };
    const unusual = Object.entries(settings).filter(([name, value]) => value !== (this.network.defaults[name] ?? ""));
    history[remember ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(unusual)}`);
    this.show(settings);
  }

  /** Redraws only what the change affects, so that the keyboard's place and the graph's zoom survive. */
  show(settings) {
    const before = this.settings;
    const changed = new Set(Object.keys({ ...before, ...settings }).filter((name) => before?.[name] !== settings[name]));
    const refiltered = [...changed].some((name) => !NOT_FILTERS.includes(name));
    const { network, parts } = this;
    this.settings = settings;
    parts.problem.hidden = true;
    showSettings(this.root, settings);
    if (refiltered) this.select();
    if (refiltered || changed.has("page")) fill(parts.table, this.edges.length > 0 && table(network, this.edges, settings, this));
    if (refiltered || changed.has("most")) {
      this.scene = null;
      this.drawn = network.drawn(this.edges, settings, Math.min(Math.max(1, Number(settings.most) || 1), MOST_DRAWN));
    }
    parts.none.hidden = this.edges.length > 0 || settings.view === "factors" || this.tracing;
    parts.picture.hidden ||= !this.edges.length;
    if (settings.view === "graph" && !this.scene) this.attempt(() => this.draw());
    else if (settings.view === "graph" && changed.has("view")) this.canvas.cy?.resize();
    const leftOut = this.edges.length - this.drawn.edges.length;
    fill(parts.svg, `The graph as drawn, as SVG${leftOut > 0 ? ` (${count(leftOut, "relation")} left out)` : ""}`);
    if (network.causal && changed.has("named")) this.naming = this.attempt(() => this.findFactors(settings.named));
    if (settings.view === "factors") return this.showFactors(["view", "page", ...FACTOR_FILTERS].some((name) => changed.has(name)));
    fill(parts.count, settings.view === "graph" ? this.inPicture() : count(this.edges.length, "relation"));
    // An edge's mediators and confounders follow the filters.
    this.showEdge(changed.has("evidence") || changed.has("node") || (network.causal && refiltered));
  }

  select() {
    const { network, parts, settings } = this;
    this.edges = network.select(settings);
    this.tracing = Boolean(network.causal && network.wantsPaths(settings));
    fill(parts.focus, this.tracing ? pathLine(network, settings, this) : focusLine(network, this.edges, settings, this));
    if (!network.causal) return;
    const from = network.nodes.get(settings.node);
    parts.destination.disabled = !from;
    parts.destination.placeholder = from ? `Paths from ${from.name} to…` : "For paths, first find where they start";
    fill(parts.paths, this.tracing && pathList(network, settings, this)).hidden = !this.tracing;
  }

  /** How much of the selection the picture has. */
  inPicture() {
    const { edges, nodes, paths, among } = this.drawn;
    const [all, number] = [count(this.edges.length, "relation"), (size) => size.toLocaleString("en")];
    if (paths?.length < among) return `The first ${paths.length} of ${among} paths`;
    if (nodes?.size < among) return `The ${number(nodes.size)} most central of ${number(among)} concepts, with ${number(edges.length)} of ${all}`;
    return edges.length < this.edges.length ? `The ${number(edges.length)} best supported of ${all}` : all;
  }

  showEdge(stale) {
    const { network, settings, parts } = this;
    // With no node chosen, nobody is shown a sentence that they did not ask for.
    const first = network.nodes.has(settings.node) ? pageOf(this.edges, settings).rows[0] : undefined;
    // A mediator's edge need not touch the chosen node.
    const edge = (network.causal ? network.passing(settings) : this.edges).find((each) => each.id === settings.edge) ?? first ?? null;
    for (const row of parts.table.querySelectorAll("[data-edge]")) row.ariaCurrent = String(row.dataset.edge === edge?.id);
    if (edge === this.open && !stale) return;
    this.open = edge;
    this.canvas.mark(edge?.id ?? "");
    const about = edge && network.causal && [h("p.hint", {}, `Review: ${edge.attributes.review}`), triangles(network, edge, settings, this)];
    showEvidence(parts.evidence, edge, about, this);
  }

  async findFactors(name) {
    const matches = name?.trim() ? await this.source.find(name) : null;
    if (name !== this.settings.named) return;
    this.named = matches && new Set(matches.map(({ node }) => node));
    if (this.settings.view === "factors") this.showFactors(true);
  }

  showFactors(relist) {
    const { network, settings, parts } = this;
    const factors = network.selectFactors(settings, this.named);
    if (relist) fill(parts.factors, factorTable(network, factors, settings, this));
    fill(parts.count, `${count(factors.length, "factor")}, ranked by papers`);
    const factor = factors.find((each) => each.id === settings.factor) ?? pageOf(factors, settings).rows[0];
    for (const row of parts.factors.querySelectorAll("[data-factor]")) row.ariaCurrent = String(row.dataset.factor === factor?.id);
    if (factor && factor === this.open) return;
    this.open = factor;
    showFactor(parts.evidence, factor, this);
  }

  async compose(wanted) {
    await this.source.libraries?.();
    const { clientWidth, clientHeight } = this.parts.canvas;
    return sceneOf(this.network, this.drawn, this.settings, { aspect: clientWidth / clientHeight || 1.4, wanted });
  }

  async draw() {
    const { canvas } = this.parts;
    canvas.ariaBusy = "true";
    const mine = (this.scene = this.compose(() => this.scene === mine && this.settings.view === "graph"));
    const scene = await mine.catch((error) => {
      this.scene = null;
      throw error;
    });
    if (this.scene !== mine) return;
    if (!scene) return void (this.scene = null);
    this.canvas.draw(scene);
    this.canvas.mark(this.open?.id ?? "");
    canvas.ariaBusy = "false";
  }

  async saveSvg() {
    const onScreen = await this.scene;
    const scene = onScreen ?? (await this.compose(() => true));
    const { network, settings } = this;
    const kind = !network.causal && settings.evidence !== "all" ? `, ${settings.evidence} only` : "";
    const picture = svgOf(network, scene, (node) => (onScreen ? this.canvas.position(node.id) : node.position), this.inPicture() + kind);
    download(picture, network.causal ? "causes.svg" : "knowledge.svg");
  }

  /** What the filters let through. */
  async shown() {
    await this.naming;
    const { network, edges, settings } = this;
    return { edges, evidence: settings.evidence, factors: network.causal && network.selectFactors(settings, this.named) };
  }

  offerExports() {
    const button = (name, save) => h("button", { onclick: () => this.attempt(save) }, name);
    const files = (this.source.exports ?? []).map(({ name, save }) => button(name, async () => save(await this.shown())));
    this.parts.svg = button("", () => this.saveSvg());
    const hint = h("p.hint", {}, `Of the relations ${this.network.causal ? "and factors " : ""}that pass the filters`);
    fill(this.parts.exports.querySelector("div"), hint, files, this.parts.svg);
  }
}
