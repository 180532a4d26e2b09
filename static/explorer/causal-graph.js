// A causal graph (CausalGraph in models_app/causal/explorer.py): adds signs, paths and factors. No DOM here.

import { DEFAULTS, KnowledgeGraph, degreesOf } from "./knowledge-graph.js";
import { MAX_PATH_LENGTH, findPaths } from "./path-search.js";
import { SIGNS, signProduct } from "./signs.js";

const DASHES = { hedged: [8, 4], associative: [2, 3], negated: [12, 4, 2, 4] };

export class CausalGraph extends KnowledgeGraph {
  constructor(data) {
    super(data);
    this.causal = true;
    this.views = data.edges.length || !data.factors.length ? ["graph", "table", "factors"] : ["factors", "graph", "table"];
    this.defaults = { ...DEFAULTS, view: this.views[0], most: "50" };
    this.headings = ["From", "Claim", "To"];
    this.attributes = new Map(Object.entries(data.choices));
    this.factors = new Map(data.factors.map((factor, index) => [factor.id, { ...factor, rank: index + 1 }]));
  }

  labelOf(edge) {
    const { verbs, ...look } = SIGNS[edge.sign];
    return { ...look, name: verbs[edge.label], verb: verbs[edge.label], directed: true };
  }

  /** The edge with the same ends and the opposite sign, where papers disagree. */
  oppositeOf(edge) {
    const parallel = (other) => other.head === edge.head && other.tail === edge.tail;
    return edge.opposed && this.data.edges.find((other) => parallel(other) && signProduct([edge, other]) === "decreases");
  }

  kinds() {
    return ["predicted", "negated"];
  }

  /** A denial has a label and a line style of its own here. */
  claims(edges) {
    return edges;
  }

  centrality(id) {
    return this.nodes.get(id).centrality ?? 0;
  }

  filteredEdges(settings) {
    return super.filteredEdges({ ...settings, evidence: "all" }).filter((edge) => !settings.sign || edge.sign === settings.sign);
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
  visible(edges, settings, most) {
    if (this.wantsPaths(settings)) {
      const all = this.paths(settings);
      const paths = all.slice(0, Math.ceil(most / (MAX_PATH_LENGTH + 1)));
      return { paths, among: all.length, edges: [...new Set(paths.flat())] };
    }
    if (this.nodes.has(settings.node)) return super.visible(edges, settings, most);
    const ranked = this.ranked(edges);
    const nodes = new Set(ranked.slice(0, most));
    return { nodes, among: ranked.length, edges: edges.filter((edge) => nodes.has(edge.head) && nodes.has(edge.tail)) };
  }

  /**
   * The edges that a path can take. As in `signed_paths` in Python, an edge of unknown sign is used only if its two
   * nodes have no signed edge. Which edges there are depends on the filters, so the server cannot work this out.
   */
  pathEdges(settings) {
    const pairOf = (edge) => JSON.stringify([edge.head, edge.tail]);
    const edges = this.filteredEdges(settings).filter((edge) => edge.predicted);
    const signed = new Set(edges.filter((edge) => edge.sign !== "unknown").map(pairOf));
    return edges.filter((edge) => edge.sign !== "unknown" || !signed.has(pairOf(edge)));
  }

  /** The shortest paths between the two chosen nodes, over the supported edges that pass the filters. */
  paths(settings) {
    return findPaths(this.pathEdges(settings), settings.node, settings.to);
  }

  /** An edge's mediators and confounders, each as its two other edges, where both pass the filters. */
  mediatorsAndConfounders(edge, settings) {
    const steps = this.pathEdges(settings);
    const from = (head) =>
      Map.groupBy(
        steps.filter((each) => each.head === head),
        (each) => each.tail,
      );
    const into = (tail) =>
      Map.groupBy(
        steps.filter((each) => each.tail === tail),
        (each) => each.head,
      );
    const pairs = (thirds = [], first, second) =>
      thirds.flatMap((id) => (first.get(id) ?? []).flatMap((a) => (second.get(id) ?? []).map((b) => [a, b])));
    return {
      // A route whose overall sign is opposite to the edge's does not mediate it.
      mediators: pairs(edge.mediators, from(edge.head), into(edge.tail)).filter((way) => signProduct([...way, edge]) !== "decreases"),
      confounders: pairs(edge.confounders, into(edge.head), into(edge.tail)),
    };
  }

  /** `named` is the set of factor ids that match the typed name, or null if none is typed. */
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
  legendEntries(lines) {
    const signs = Object.entries(SIGNS).map(([sign, { hue }]) => ({
      name: sign === "unknown" ? "sign unknown" : sign,
      hue,
      directed: true,
      barred: sign === "decreases",
    }));
    const used = this.data.labels.filter(({ name }) => lines.some((line) => line.label === name));
    return [
      ...signs,
      ...used.map(({ name }) => ({ name, dashes: DASHES[name], crossed: name === "negated" })),
      { name: "contradicted", crossed: true },
    ];
  }
}
