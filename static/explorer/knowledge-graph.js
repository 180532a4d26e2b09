// The knowledge graph's data, with filtering, ranking and edge styles. No DOM here.

export const DEFAULTS = { node: "", edge: "", view: "table", evidence: "all", papers: "1", most: "40", hide: "", page: "1" };

export const EVIDENCE_KINDS = ["curated", "predicted"];

/** For each kind of evidence, the edge's field for the sentences that deny it. */
const AGAINST = { curated: "negated", predicted: "predicted_negated" };

export const isAgainst = (kind) => Object.values(AGAINST).includes(kind);

const DASHES = [6, 3];

/** How many papers back an edge, counting only the kind of evidence that is asked for. */
const papersOf = (edge, evidence) => (evidence === "all" ? edge.papers : (edge[evidence]?.papers ?? 0));

export const hiddenLabels = (settings) => new Set(settings.hide ? settings.hide.split("\n") : []);

export class KnowledgeGraph {
  constructor(data) {
    this.data = data;
    this.views = ["table", "graph"];
    this.defaults = DEFAULTS;
    this.headings = [data.noun, "relation", data.noun];
    this.nodes = new Map(data.nodes.map((node) => [node.id, node]));
    this.labels = new Map(data.labels.map((label) => [label.name, label]));
    this.links = new Map(Object.entries(data.links));
    this.typed = new Set(data.nodes.map((node) => node.type)).size > 1;
    /** The values of each attribute that any edge has. */
    this.attributes = new Map();
    this.degrees = degreesOf(this.claims(data.edges, DEFAULTS));
    for (const edge of data.edges) {
      for (const [name, value] of Object.entries(edge.attributes ?? {})) {
        this.attributes.set(name, (this.attributes.get(name) ?? new Set()).add(value));
      }
    }
    for (const [name, values] of this.attributes) this.attributes.set(name, [...values].sort());
  }

  /** An edge's label: its `name` and `hue`, and in a causal graph the `verb` and `arrow` of its sign. */
  labelOf(edge) {
    return this.labels.get(edge.label);
  }

  /** The kinds of evidence to show, for an edge and then against it. */
  kinds(settings) {
    const kinds = settings.evidence === "all" ? EVIDENCE_KINDS : [settings.evidence];
    return [...kinds, ...kinds.map((kind) => AGAINST[kind])];
  }

  /** How many papers deny an edge. Of the two kinds the larger count is given, since one paper may be in both. */
  papersAgainst(edge, settings) {
    return Math.max(...this.kinds(settings).map((kind) => (isAgainst(kind) && edge[kind]?.papers) || 0));
  }

  /** The edges that some sentence supports. The rest are only negated: they are listed, but not drawn or ranked. */
  claims(edges, settings) {
    return edges.filter((edge) => papersOf(edge, settings.evidence) > 0);
  }

  /** A node's name, with its type added if the graph has several types. */
  nameOf(id) {
    const node = this.nodes.get(id);
    return this.typed && node.type ? `${node.name} (${node.type})` : node.name;
  }

  narrower(id) {
    return this.data.nodes.filter((node) => node.within?.includes(id));
  }

  /** The ids of the chosen node and its narrower concepts, such as "left vagus nerve" under "vagus nerve". */
  focusIds(id) {
    return new Set(this.nodes.has(id) ? [id, ...this.narrower(id).map((node) => node.id)] : []);
  }

  /** The edges that the filters let through, whichever node is chosen. */
  filteredEdges(settings) {
    const hidden = hiddenLabels(settings);
    const minPapers = Math.max(1, Number(settings.papers) || 1);
    const wanted = [...this.attributes.keys()].filter((name) => settings[`with:${name}`]);
    return this.data.edges.filter(
      (edge) =>
        !hidden.has(edge.label) &&
        (papersOf(edge, settings.evidence) || this.papersAgainst(edge, settings)) >= minPapers &&
        wanted.every((name) => edge.attributes?.[name] === settings[`with:${name}`]),
    );
  }

  /** The filtered edges of the chosen node (all of them if none is chosen), the best supported first. */
  select(settings) {
    const focusIds = this.focusIds(settings.node);
    const edges = this.filteredEdges(settings).filter((edge) => !focusIds.size || focusIds.has(edge.head) || focusIds.has(edge.tail));
    return edges.sort((a, b) => papersOf(b, settings.evidence) - papersOf(a, settings.evidence));
  }

  /** The ends of these edges, the best connected first. */
  ranked(edges) {
    return [...degreesOf(edges)].sort((a, b) => b[1] - a[1]).map(([id]) => id);
  }

  /** The part of a selection that fits in the diagram. */
  visible(edges, settings, most) {
    return { edges: this.claims(edges, settings).slice(0, most) };
  }

  sizeOf(id, degree) {
    return Math.min(34, 8 + 3 * Math.sqrt(degree));
  }

  /** An edge's line style. A curated (solid) line's width counts curated papers only. */
  strokeOf(edge, settings) {
    const curated = settings.evidence !== "predicted" && edge.curated;
    const crossed = this.papersAgainst(edge, settings) > 0;
    const note = [!curated && "predicted", crossed && "contradicted"].filter(Boolean).join(", ");
    const marks = { ...(!curated && { dashes: DASHES }), ...(crossed && { crossed }), ...(note && { note }) };
    return { papers: (curated || edge.predicted).papers, ...marks };
  }

  /** The entries of the SVG's legend, for the lines that are drawn. */
  legendEntries(lines) {
    const used = this.data.labels.filter(({ name }) => lines.some((line) => line.label === name));
    const strokes = [{ name: "curated" }, { name: "predicted", dashes: DASHES }].filter(({ dashes }) =>
      lines.some((line) => line.dashes === dashes),
    );
    const crosses = lines.some((line) => line.crossed) ? [{ name: "contradicted", crossed: true }] : [];
    return [...used.map(({ name, hue }) => ({ name, hue })), ...strokes, ...crosses];
  }

  /** An edge's two ends in reading order: unless it has a direction, the chosen node first, or else the better connected. */
  ends(edge, focusIds) {
    const tailFirst = focusIds.has(edge.tail) - focusIds.has(edge.head) || this.degrees.get(edge.tail) - this.degrees.get(edge.head);
    const swapped = !this.labels.get(edge.label).directed && tailFirst > 0;
    return swapped ? [edge.tail, edge.head] : [edge.head, edge.tail];
  }

  /** The search matches that are in this graph: exact matches first, then the best connected. */
  rankMatches(matches, most) {
    const found = matches.filter(({ node }) => this.nodes.has(node));
    const described = found.map(({ node, exact = false, alias }) => ({
      node: this.nodes.get(node),
      exact,
      alias,
      degree: this.degrees.get(node) ?? 0,
    }));
    return described.sort((a, b) => b.exact - a.exact || b.degree - a.degree).slice(0, most);
  }
}

export function degreesOf(edges) {
  const degrees = new Map();
  for (const edge of edges) for (const end of [edge.head, edge.tail]) degrees.set(end, (degrees.get(end) ?? 0) + 1);
  return degrees;
}
