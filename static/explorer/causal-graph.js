// A graph of causes (causal/drawing.py's CausalGraph), and what the explorer asks of it beyond any other. No DOM here.

import { DEFAULTS, Network, degreesOf } from "./knowledge-graph.js";
import { SIGNS, productOf } from "./signs.js";

// Paths are sought here, and not by the server, since they follow the filters and an exported page has no server.
export const LONGEST_PATH = 4;
export const MOST_PATHS = 50;

const DASHES = { hedged: [8, 4], associative: [2, 3], negated: [12, 4, 2, 4] };

export class Causes extends Network {
  constructor(graph) {
    super(graph);
    this.causal = true;
    this.views = graph.edges.length || !graph.factors.length ? ["graph", "table", "factors"] : ["factors", "graph", "table"];
    this.defaults = { ...DEFAULTS, view: this.views[0], most: "50" };
    this.headings = ["From", "Claim", "To"];
    this.attributes = new Map(Object.entries(graph.choices));
    this.factors = new Map(graph.factors.map((factor, index) => [factor.id, { ...factor, rank: index + 1 }]));
  }

  labelOf(edge) {
    const { verbs, ...look } = SIGNS[edge.sign];
    return { ...look, name: verbs[edge.label], verb: verbs[edge.label], directed: true };
  }

  /** The edge with the same ends and the opposite sign, where papers disagree. */
  oppositeOf(edge) {
    const parallel = (other) => other.head === edge.head && other.tail === edge.tail;
    return edge.opposed && this.graph.edges.find((other) => parallel(other) && productOf([edge, other]) === "decreases");
  }

  kinds() {
    return ["predicted", "negated"];
  }

  centrality(id) {
    return this.nodes.get(id).centrality ?? 0;
  }

  passing(settings) {
    return super.passing({ ...settings, evidence: "all" }).filter((edge) => !settings.sign || edge.sign === settings.sign);
  }

  wantsPaths(settings) {
    return this.nodes.has(settings.node) && this.nodes.has(settings.to);
  }

  select(settings) {
    const edges = this.wantsPaths(settings) ? [...new Set(this.paths(settings).flat())] : super.select(settings);
    return settings.contradicted ? edges.filter((edge) => edge.predicted && (edge.negated || edge.opposed)) : edges;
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

  /** The edges that a path can take. As in ml/causal/graph/structures.py, one of unknown sign only where there is no other. */
  steps(settings) {
    const pairOf = (edge) => JSON.stringify([edge.head, edge.tail]);
    const edges = this.passing(settings).filter((edge) => edge.predicted);
    const signed = new Set(edges.filter((edge) => edge.sign !== "unknown").map(pairOf));
    return edges.filter((edge) => edge.sign !== "unknown" || !signed.has(pairOf(edge)));
  }

  /** The shortest ways along the arrows, each a list of edges that pass the filters and have support. */
  paths(settings) {
    const edges = this.steps(settings);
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
    const steps = this.steps(settings);
    const from = (head) => Map.groupBy(steps.filter((each) => each.head === head), (each) => each.tail);
    const into = (tail) => Map.groupBy(steps.filter((each) => each.tail === tail), (each) => each.head);
    const pairs = (thirds = [], first, second) => thirds.flatMap((id) => (first.get(id) ?? []).flatMap((a) => (second.get(id) ?? []).map((b) => [a, b])));
    return {
      // A way round that lowers the effect does not explain how the cause raises it.
      mediators: pairs(edge.mediators, from(edge.head), into(edge.tail)).filter((way) => productOf([...way, edge]) !== "decreases"),
      confounders: pairs(edge.confounders, into(edge.head), into(edge.tail)),
    };
  }

  /** `named` is the set of those that match the name that is typed, if one is. */
  selectFactors({ kind, route, effect }, named) {
    return [...this.factors.values()].filter(
      (factor) =>
        (!kind || factor.kind === kind) &&
        (!route || factor.route === route || factor.route === "both") &&
        (!effect || factor[effect] > 0) &&
        (!named || named.has(factor.id)),
    );
  }

  sizeOf(id) {
    return 8 + 24 * Math.sqrt(this.centrality(id));
  }

  strokeOf(edge) {
    const doubted = edge.attributes.review === "unrelated" && "judged unrelated";
    const { verb } = this.labelOf(edge);
    const note = [edge.label, edge.negated && edge.predicted && "contradicted"].filter(Boolean).join(", ");
    const marks = { dashes: DASHES[edge.label], crossed: Boolean(edge.negated), barred: edge.sign === "decreases" };
    return { papers: edge.papers, ...marks, reads: verb, caption: edge.predicted ? doubted : verb, note };
  }

  /** The SVG's legend. */
  key(lines) {
    const signs = Object.entries(SIGNS).map(([sign, { hue }]) => ({ name: sign === "unknown" ? "sign unknown" : sign, hue, directed: true, barred: sign === "decreases" }));
    const used = this.graph.labels.filter(({ name }) => lines.some((line) => line.label === name));
    return [...signs, ...used.map(({ name }) => ({ name, dashes: DASHES[name], crossed: name === "negated" })), { name: "contradicted", crossed: true }];
  }
}
