// The graph on screen, drawn by Cytoscape.js.

import { FONT, FONT_SIZE, palette } from "./diagram.js";

const MAX_FIT_ZOOM = 1.25;
// Every edge carries its label's name from this zoom on, since colour alone must not tell labels apart.
// A causal edge's dashes and arrowhead do that.
const EDGE_LABEL_MIN_ZOOM = 1.2;

export class CytoscapeView {
  constructor(container, graph, { onNode, onEdge }) {
    this.container = container;
    this.graph = graph;
    this.handlers = { onNode, onEdge };
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.cy?.style(this.style()));
    // Refit when the width changes, as when a phone is rotated. Height is ignored: it changes whenever the address bar hides.
    addEventListener("resize", () => {
      if (!container.clientWidth || container.clientWidth === this.width) return;
      this.cy?.resize();
      this.zoom("fit");
    });
  }

  draw(diagram) {
    this.cy?.destroy();
    this.large = diagram.large;
    const kind = (line) => [
      line.bend ? "bent" : line.directed && "straight",
      line.directed && "directed",
      line.barred && "barred",
      line.dashes && "dashed",
      line.crossed && "crossed",
      line.caption && "captioned",
    ];
    const cy = (this.cy = cytoscape({
      container: this.container,
      elements: {
        nodes: diagram.nodes.map(({ position, ...data }) => ({ data, position: { ...position }, classes: data.chosen ? "chosen" : "" })),
        edges: diagram.lines.map((data) => ({ data: { ...data }, classes: kind(data).filter(Boolean) })),
      },
      style: this.style(),
      layout: { name: "preset", fit: false },
      // A large graph is panned and zoomed as a cached bitmap.
      textureOnViewport: diagram.large,
      autoungrabify: diagram.large,
      autounselectify: true,
      boxSelectionEnabled: false,
      minZoom: 0.02,
      maxZoom: 4,
    }));
    cy.on("tap", "node", (event) => this.handlers.onNode(event.target.id()));
    cy.on("tap", "edge", (event) => this.handlers.onEdge(event.target.id()));
    cy.on("mouseover mouseout", "*", ({ type, target }) => this.hover(target, type === "mouseover"));
    this.zoom("fit");
  }

  hover(element, over) {
    this.container.style.cursor = over ? "pointer" : "";
    // A native tooltip needs no redraw, which in a large graph takes longer than a frame.
    const ends = element.isEdge() && [element.source().data("name"), element.data("reads"), element.target().data("name")];
    this.container.title = over ? (ends ? ends.join(" · ") : element.data("name")) : "";
    if (!this.large) element.toggleClass("pointed", over);
  }

  highlightEdge(edgeId) {
    this.cy?.edges(".read").removeClass("read");
    this.cy?.getElementById(edgeId).addClass("read");
  }

  zoom(by) {
    const { cy } = this;
    if (!cy) return;
    if (by !== "fit") return void cy.zoom({ level: cy.zoom() * by, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
    this.width = this.container.clientWidth;
    cy.fit(undefined, 16);
    if (cy.zoom() > MAX_FIT_ZOOM) cy.zoom(MAX_FIT_ZOOM).center();
  }

  /** Where a node is now: it may have been dragged. */
  position(id) {
    return this.cy.getElementById(id).position();
  }

  style() {
    const colours = palette();
    const colour = (edge) => colours.of(edge.data("hue"));
    const text = { "font-family": FONT, "text-outline-color": colours.card, "text-outline-width": 2 };
    const edgeLabel = { ...text, label: "data(reads)", color: colour, "font-size": 10, "text-rotation": "autorotate" };
    const labelBackground = { "text-background-color": colours.card, "text-background-opacity": 1, "text-background-padding": 1 };
    const rules = {
      node: {
        ...text,
        label: "data(name)",
        color: colours.ink,
        width: "data(size)",
        height: "data(size)",
        "background-color": colours.soft,
        "font-size": "data(font)",
        "min-zoomed-font-size": this.large ? 9 : 0,
        "text-valign": "bottom",
        "text-wrap": "wrap",
        "text-max-width": (node) => node.data("font") * 7,
      },
      "node[?above]": { "text-valign": "top" },
      "node[side != 0]": {
        "text-valign": "center",
        "text-halign": (node) => (node.data("side") < 0 ? "left" : "right"),
        "text-margin-x": (node) => node.data("side") * 4,
        "text-max-width": "data(room)",
      },
      [`node[font > ${FONT_SIZE}]`]: { ...labelBackground, "min-zoomed-font-size": 0, "text-background-opacity": 0.85, "z-index": 1 },
      "node.chosen": { ...labelBackground, "background-color": colours.accent, "font-weight": "bold", shape: "diamond" },
      // Haystack is the cheapest line, but can have no arrow.
      edge: { width: "data(width)", "line-color": colour, "curve-style": "haystack", "haystack-radius": 0 },
      ...(this.large || this.graph.causal
        ? {}
        : { "edge[label]": { ...edgeLabel, "min-zoomed-font-size": 10 * EDGE_LABEL_MIN_ZOOM * devicePixelRatio } }),
      "edge.straight": { "curve-style": "straight" },
      "edge.bent": { "curve-style": "unbundled-bezier", "control-point-distances": "data(bend)" },
      "edge.directed": { "target-arrow-shape": "triangle", "target-arrow-color": colour },
      "edge.barred": { "target-arrow-shape": "tee", "arrow-scale": 1.3, "target-distance-from-node": 3 },
      "edge.dashed": { "line-style": "dashed", "line-dash-pattern": (edge) => edge.data("dashes") },
      "edge.crossed": { "mid-target-arrow-shape": "tee", "mid-target-arrow-color": colours.ink },
      "edge.pointed, edge.read": { ...edgeLabel, ...labelBackground, "font-size": 12, "min-zoomed-font-size": 0, "z-index": 1 },
      "edge.captioned": { ...edgeLabel, ...labelBackground, label: "data(caption)", "min-zoomed-font-size": this.large ? 9 : 0 },
      "edge.read": { "underlay-color": colours.accent, "underlay-opacity": 0.3, "underlay-padding": 7 },
    };
    return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
  }
}
