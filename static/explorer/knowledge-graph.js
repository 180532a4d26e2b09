// A graph, and the questions that the explorer asks of it. No DOM here.

export const DEFAULTS = { node: "", edge: "", view: "table", evidence: "all", papers: "1", most: "40", hide: "", page: "1" };

export const KINDS = ["curated", "predicted"];

const DASHES = [6, 3];

/** How many papers back an edge, counting only the kind of evidence that is asked for. */
const papersOf = (edge, evidence) => (evidence === "all" ? edge.papers : (edge[evidence]?.papers ?? 0));

export const hiddenLabels = (settings) => new Set(settings.hide ? settings.hide.split("\n") : []);

export class Network {
  constructor(graph) {
    this.graph = graph;
    this.views = ["table", "graph"];
    this.defaults = DEFAULTS;
    this.headings = [graph.noun, "relation", graph.noun];
    this.nodes = new Map(graph.nodes.map((node) => [node.id, node]));
    this.labels = new Map(graph.labels.map((label) => [label.name, label]));
    this.links = new Map(Object.entries(graph.links));
    this.typed = new Set(graph.nodes.map((node) => node.type)).size > 1;
    /** The values of each attribute that any edge has. */
    this.attributes = new Map();
    this.degrees = degreesOf(graph.edges);
    for (const edge of graph.edges) {
      for (const [name, value] of Object.entries(edge.attributes ?? {})) {
        this.attributes.set(name, (this.attributes.get(name) ?? new Set()).add(value));
      }
    }
    for (const [name, values] of this.attributes) this.attributes.set(name, [...values].sort());
  }

  /** How an edge reads and looks: its `hue`, and in a graph of causes the `verb` and `arrow` of its sign. */
  labelOf(edge) {
    return this.labels.get(edge.label);
  }

  /** The kinds of evidence to show. */
  kinds(settings) {
    return settings.evidence === "all" ? KINDS : [settings.evidence];
  }

  /** With its type, where two nodes could differ by that alone. */
  nameOf(id) {
    const node = this.nodes.get(id);
    return this.typed && node.type ? `${node.name} (${node.type})` : node.name;
  }

  narrower(id) {
    return this.graph.nodes.filter((node) => node.within?.includes(id));
  }

  /** The chosen node with its sides and stretches. */
  family(id) {
    return new Set(this.nodes.has(id) ? [id, ...this.narrower(id).map((node) => node.id)] : []);
  }

  /** The edges that the filters let through, whichever node is chosen. */
  passing(settings) {
    const hidden = hiddenLabels(settings);
    const least = Math.max(1, Number(settings.papers) || 1);
    const wanted = [...this.attributes.keys()].filter((name) => settings[`with:${name}`]);
    return this.graph.edges.filter(
      (edge) =>
        !hidden.has(edge.label) &&
        (papersOf(edge, settings.evidence) || edge.negated?.papers) >= least &&
        wanted.every((name) => edge.attributes?.[name] === settings[`with:${name}`]),
    );
  }

  /** Those of the chosen node, the best supported first. */
  select(settings) {
    const family = this.family(settings.node);
    const edges = this.passing(settings).filter((edge) => !family.size || family.has(edge.head) || family.has(edge.tail));
    return edges.sort((a, b) => papersOf(b, settings.evidence) - papersOf(a, settings.evidence));
  }

  /** The ends of these edges, the best connected first. */
  ranked(edges) {
    return [...degreesOf(edges)].sort((a, b) => b[1] - a[1]).map(([id]) => id);
  }

  /** The part of a selection that the picture has room for. */
  drawn(edges, settings, most) {
    return { edges: edges.slice(0, most) };
  }

  sizeOf(id, degree) {
    return Math.min(34, 8 + 3 * Math.sqrt(degree));
  }

  /** A solid line is never thickened by predictions. */
  strokeOf(edge, settings) {
    if (settings.evidence !== "predicted" && edge.curated) return { papers: edge.curated.papers };
    return { papers: edge.predicted.papers, dashes: DASHES, note: "predicted" };
  }

  /** The SVG's legend, for the lines that it has. */
  key(lines) {
    const used = this.graph.labels.filter(({ name }) => lines.some((line) => line.label === name));
    const strokes = [{ name: "curated" }, { name: "predicted", dashes: DASHES }].filter(({ dashes }) => lines.some((line) => line.dashes === dashes));
    return [...used.map(({ name, hue }) => ({ name, hue })), ...strokes];
  }

  /** An edge's two ends in reading order: unless it has a direction, the chosen node first, or else the better connected. */
  ends(edge, family) {
    const ahead = family.has(edge.tail) - family.has(edge.head) || this.degrees.get(edge.tail) - this.degrees.get(edge.head);
    const turned = !this.labels.get(edge.label).directed && ahead > 0;
    return turned ? [edge.tail, edge.head] : [edge.head, edge.tail];
  }

  /** The source's matches that are in this graph. A whole name comes first, then the best connected. */
  best(matches, most) {
    const found = matches.filter(({ node }) => this.nodes.has(node));
    const described = found.map(({ node, exact = false, alias }) => ({ node: this.nodes.get(node), exact, alias, degree: this.degrees.get(node) ?? 0 }));
    return described.sort((a, b) => b.exact - a.exact || b.degree - a.degree).slice(0, most);
  }
}

export function degreesOf(edges) {
  const degrees = new Map();
  for (const edge of edges) for (const end of [edge.head, edge.tail]) degrees.set(end, (degrees.get(end) ?? 0) + 1);
  return degrees;
}
