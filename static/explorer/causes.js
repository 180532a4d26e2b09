// A graph of causes (causal/drawing.py's CausalGraph), and what the explorer asks of it beyond any other. No DOM here.

import { DEFAULTS, Network, degreesOf, fold } from "./network.js";

// As in ml/causal/structures.py. The search runs here too, since it follows the filters and a file has no server.
export const LONGEST_PATH = 4;
export const MOST_PATHS = 50;

const DASHES = { hedged: [8, 4], associative: [2, 3], negated: [12, 4, 2, 4] };

export class Causes extends Network {
  constructor(graph) {
    super(graph);
    this.causal = true;
    this.views = graph.edges.length || !graph.factors.length ? ["graph", "table", "factors"] : ["factors", "graph", "table"];
    this.defaults = { ...DEFAULTS, view: this.views[0], most: "50" };
    this.headings = ["Cause", "Certainty", "Effect"];
    this.attributes = new Map(Object.entries(graph.choices));
    this.factors = new Map(graph.factors.map((factor, index) => [factor.id, { ...factor, rank: index + 1, folded: fold(factor.name) }]));
  }

  kinds() {
    return ["predicted", "negated"];
  }

  centrality(id) {
    return this.nodes.get(id).centrality ?? 0;
  }

  passing(settings) {
    return super.passing({ ...settings, evidence: "all" });
  }

  wantsPaths(settings) {
    return this.nodes.has(settings.node) && this.nodes.has(settings.to);
  }

  select(settings) {
    const edges = this.wantsPaths(settings) ? [...new Set(this.paths(settings).flat())] : super.select(settings);
    return settings.contradicted ? edges.filter((edge) => edge.predicted && edge.negated) : edges;
  }

  /** The ends of these edges, the most central first. */
  ranked(edges) {
    return [...degreesOf(edges).keys()].sort((a, b) => this.centrality(b) - this.centrality(a));
  }

  /** With no node chosen, the most central nodes and the edges among them. */
  drawn(edges, settings, most) {
    if (this.wantsPaths(settings)) {
      const all = this.paths(settings);
      const paths = all.slice(0, Math.ceil(most / (LONGEST_PATH + 1)));
      return { paths, among: all.length, edges: [...new Set(paths.flat())] };
    }
    if (this.nodes.has(settings.node)) return super.drawn(edges, settings, most);
    const ranked = this.ranked(edges);
    const nodes = new Set(ranked.slice(0, most));
    return { nodes, among: ranked.length, edges: edges.filter((edge) => nodes.has(edge.head) && nodes.has(edge.tail)) };
  }

  /** The shortest ways along the arrows, each a list of edges that pass the filters and have support. */
  paths(settings) {
    const edges = this.passing(settings).filter((edge) => edge.predicted);
    const onward = Map.groupBy(edges, (edge) => edge.head);
    const away = new Map([[settings.to, 0]]);
    for (let steps = 1; steps <= LONGEST_PATH; steps += 1) {
      for (const { head, tail } of edges) if (away.get(tail) === steps - 1 && !away.has(head)) away.set(head, steps);
    }
    const found = [];
    const walk = (path, at, left) => {
      if (at === settings.to) return void (left || found.push(path));
      for (const edge of onward.get(at) ?? []) {
        if (found.length === MOST_PATHS) return;
        if (away.get(edge.tail) < left && path.every((step) => step.head !== edge.tail)) walk([...path, edge], edge.tail, left - 1);
      }
    };
    for (let steps = 1; steps <= LONGEST_PATH; steps += 1) walk([], settings.node, steps);
    const weakest = (path) => Math.min(...path.map((edge) => edge.papers));
    return found.sort((a, b) => a.length - b.length || weakest(b) - weakest(a));
  }

  /** An edge's mediators and confounders, each as its two other edges, where both pass the filters. */
  triangles(edge, settings) {
    const passing = this.passing(settings);
    const from = (head) => new Map(passing.filter((each) => each.head === head).map((each) => [each.tail, each]));
    const into = (tail) => new Map(passing.filter((each) => each.tail === tail).map((each) => [each.head, each]));
    const pairs = (thirds = [], first, second) => thirds.map((id) => [first.get(id), second.get(id)]).filter(([a, b]) => a && b);
    return {
      mediators: pairs(edge.mediators, from(edge.head), into(edge.tail)),
      confounders: pairs(edge.confounders, into(edge.head), into(edge.tail)),
    };
  }

  selectFactors({ named = "", kind, route }) {
    const words = fold(named).split(" ");
    return [...this.factors.values()].filter(
      (factor) =>
        (!kind || factor.kind === kind) &&
        (!route || factor.route === route || factor.route === "both") &&
        words.every((word) => factor.folded.includes(word)),
    );
  }

  sizeOf(id) {
    return 8 + 24 * Math.sqrt(this.centrality(id));
  }

  strokeOf(edge) {
    const doubted = edge.attributes.review === "unrelated" && "judged unrelated";
    const caption = edge.predicted ? doubted : this.labels.get(edge.label).verb;
    const note = edge.negated && edge.predicted && "contradicted";
    return { papers: edge.papers, dashes: DASHES[edge.label], crossed: Boolean(edge.negated), caption, note };
  }

  /** The SVG's legend. */
  key(used) {
    const labels = used.map((name) => ({ name, label: name, dashes: DASHES[name], crossed: name === "negated" }));
    return [...labels, { name: "contradicted", crossed: true }];
  }
}
