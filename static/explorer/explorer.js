// A graph as a table and a picture, with the sentences behind each edge. It fills templates/knowledge/explorer.html.
//
// `graph` has the shape of knowledge/graph.py's Graph. `source` says where the rest comes from:
//   evidence(edge, kind, page)  a promise of {results, next}; kind is "curated" or "predicted"
//   actions(sentence, attempt)  optional: an element to show under a sentence
//   exports                     optional: [{name, save(edges)}]
//   libraries()                 optional: a promise that Cytoscape.js and d3-force have loaded

import { fill, h } from "../editor/dom.js";
import { Canvas } from "./canvas.js";
import { facets, focusLine, showSettings } from "./controls.js";
import { showEvidence } from "./evidence.js";
import { DEFAULTS, Network } from "./network.js";
import { KINDS, count, download } from "./parts.js";
import { sceneOf } from "./scene.js";
import { searchBox } from "./search.js";
import { svgOf } from "./svg.js";
import { pageOf, table } from "./table.js";

const MOST_DRAWN = 5000;

/** The settings live in the address, so that Back works and a view can be shared. */
function settingsInAddress() {
  const settings = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  if (!KINDS.includes(settings.evidence)) settings.evidence = "all";
  if (settings.view !== "graph") settings.view = "table";
  return settings;
}

export class Explorer {
  constructor(root, graph, source) {
    Object.assign(this, { root, source, network: new Network(graph) });
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
    this.canvas = new Canvas(this.parts.canvas, this.network, { onNode: this.choose, onEdge: (edge) => this.change({ edge }) });
    searchBox(this.parts.search, this.parts.matches, this.network, this.choose);
    fill(this.parts.facets, facets(this.network, this.filter));
    this.offerExports();
    this.listen();
    root.hidden = false;
    this.show(settingsInAddress());
  }

  listen() {
    const { root, parts } = this;
    root.addEventListener("change", ({ target }) => target.dataset.setting && this.filter({ [target.dataset.setting]: target.value }));
    root.addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.view) this.change({ view: dataset.view });
      if (dataset.zoom) this.canvas.zoom(Number(dataset.zoom) || dataset.zoom);
    });
    document.addEventListener("click", ({ target }) => target.closest("summary") || (parts.exports.open = false));
    root.addEventListener("keydown", ({ key, target }) => {
      if (key !== "Escape") return;
      parts.exports.open = false;
      if (parts.evidence.contains(target)) parts.table.querySelector('[aria-current="true"] .support')?.focus();
    });
    addEventListener("popstate", () => this.show(settingsInAddress()));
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

  choose = (node) => {
    this.change({ node, edge: "", page: "1" }, { remember: true });
    (this.parts.focus.querySelector("h2") ?? this.parts.focus.querySelector("button"))?.focus();
  };

  filter = (changes) => this.change({ ...changes, page: "1" });

  read = (edge, { byKeyboard } = {}) => {
    this.change({ edge: edge.id });
    if (byKeyboard) this.parts.evidence.focus();
  };

  turn = (page) => {
    this.change({ page: String(page) });
    this.parts.table.querySelector("tbody button").focus();
  };

  change(changes, { remember } = {}) {
    const settings = { ...this.settings, ...changes };
    const unusual = Object.entries(settings).filter(([name, value]) => value !== (DEFAULTS[name] ?? ""));
    history[remember ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(unusual)}`);
    this.show(settings);
  }

  /** Redraws only what the change affects, so that the keyboard's place and the graph's zoom survive. */
  show(settings) {
    const before = this.settings;
    const changed = new Set(Object.keys({ ...before, ...settings }).filter((name) => before?.[name] !== settings[name]));
    const refiltered = [...changed].some((name) => !["edge", "view", "page", "most"].includes(name));
    const { network, parts } = this;
    this.settings = settings;
    parts.problem.hidden = true;
    showSettings(this.root, settings);
    if (refiltered) {
      this.edges = network.select(settings);
      fill(parts.focus, focusLine(network, this.edges, settings, this.choose));
    }
    if (refiltered || changed.has("page")) {
      const none = h("div.empty", {}, h("p", {}, "No relation passes these filters. Tick more labels, or ask for fewer papers."));
      fill(parts.table, this.edges.length ? table(network, this.edges, settings, this) : none);
    }
    if (refiltered || changed.has("most")) this.scene = null;
    if (settings.view === "graph" && !this.scene) this.attempt(() => this.draw());
    else if (settings.view === "graph" && changed.has("view")) this.canvas.cy?.resize();
    this.showCount();
    this.showEdge(changed.has("evidence") || changed.has("node"));
  }

  showCount() {
    const [all, drawn] = [this.edges.length, this.drawn.length];
    const part = this.settings.view === "graph" && drawn < all ? `The ${drawn.toLocaleString("en")} best supported of ` : "";
    fill(this.parts.count, part + count(all, "relation"));
  }

  showEdge(stale) {
    const { network, settings, source, attempt, parts } = this;
    // With no node chosen, nobody is shown a sentence that they did not ask for.
    const first = network.nodes.has(settings.node) ? pageOf(this.edges, settings).rows[0] : undefined;
    const edge = this.edges.find((each) => each.id === settings.edge) ?? first ?? null;
    for (const row of parts.table.querySelectorAll("[data-edge]")) row.ariaCurrent = String(row.dataset.edge === edge?.id);
    if (edge === this.edge && !stale) return;
    this.edge = edge;
    this.canvas.mark(edge?.id ?? "");
    showEvidence(parts.evidence, { network, edge, settings, source, attempt });
  }

  get drawn() {
    return this.edges.slice(0, Math.min(Math.max(1, Number(this.settings.most) || 1), MOST_DRAWN));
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
    this.canvas.mark(this.edge?.id ?? "");
    canvas.ariaBusy = "false";
  }

  async saveSvg() {
    const onScreen = await this.scene;
    const scene = onScreen ?? (await this.compose(() => true));
    download(svgOf(this.network, scene, (node) => (onScreen ? this.canvas.position(node.id) : node.position)), "knowledge.svg");
  }

  offerExports() {
    const offers = [...(this.source.exports ?? []), { name: "The graph as drawn, as SVG", save: () => this.saveSvg() }];
    const buttons = offers.map(({ name, save }) => h("button", { onclick: () => this.attempt(() => save(this.edges)) }, name));
    fill(this.parts.exports.querySelector("div"), h("p.hint", {}, "Of the relations that pass the filters"), buttons);
  }
}
