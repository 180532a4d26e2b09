// A diagram as an SVG file, on white for print. It is built with DOM calls, so names are escaped.

import { FONT, palette } from "./diagram.js";

const MARGIN_Y = 70;
const CAPTION_HEIGHT = 24;
const LINE_LENGTH = 15;
const CROSS = "M0 -7V7";
const arrowhead = ({ barred }) => (barred ? "M0 -9V9H-4V-9Z" : "M0 0L-12 -6V6Z");

function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, typeof value === "number" ? +value.toFixed(1) : value);
  }
  for (const child of children.flat(2).filter(Boolean)) {
    element.append(typeof child === "string" ? child.replace(/[\0-\x1f\ufffe\uffff]/g, " ") : child);
  }
  return element;
}

/** `caption` says how much of the graph is drawn. */
export function toSvg(graph, diagram, positionOf, caption) {
  const colours = palette("light");
  const nodes = new Map(diagram.nodes.map((node) => [node.id, { ...node, ...positionOf(node) }]));
  const [xs, ys] = ["x", "y"].map((axis) => [0, ...[...nodes.values()].map((node) => node[axis])]);
  const marginX = 40 + Math.max(150, ...diagram.nodes.map((node) => node.room));
  const [left, top] = [Math.min(...xs) - marginX, Math.min(...ys) - MARGIN_Y - CAPTION_HEIGHT];
  const key = legend(graph, diagram, colours);
  const width = Math.max(...xs) + marginX - left + 170;
  const height = Math.max(Math.max(...ys) + MARGIN_Y - top, 20 * key.length + 40);
  const picture = svgElement(
    "svg",
    { viewBox: `${left} ${top} ${width} ${height}`, width, height, "font-family": FONT, role: "img" },
    svgElement("title", {}, graph.data.title),
    svgElement("rect", { x: left, y: top, width, height, fill: colours.card }),
    diagram.lines.map((each) => edgeElement(each, nodes.get(each.source), nodes.get(each.target), colours)),
    [...nodes.values()].map((node) => nodeElement(node, colours)),
    svgElement("text", { class: "caption", x: left + 16, y: top + 24, "font-size": 13, fill: colours.soft }, caption),
    svgElement("g", { transform: `translate(${left + width - 170} ${top + 24})`, "font-size": 13, fill: colours.ink }, key),
  );
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

function edgeElement(edge, from, to, colours) {
  const colour = colours.of(edge.hue);
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const via = { x: (from.x + to.x) / 2 - edge.bend * Math.sin(angle), y: (from.y + to.y) / 2 + edge.bend * Math.cos(angle) };
  const path = `M${from.x.toFixed(1)} ${from.y.toFixed(1)}Q${[via.x, via.y, to.x, to.y].map((n) => n.toFixed(1)).join(" ")}`;
  const arrival = (Math.atan2(to.y - via.y, to.x - via.x) * 180) / Math.PI;
  const tip = `translate(${to.x} ${to.y}) rotate(${arrival}) translate(${-to.size / 2} 0)`;
  const middle = `translate(${(from.x + 2 * via.x + to.x) / 4} ${(from.y + 2 * via.y + to.y) / 4})`;
  return svgElement(
    "g",
    { class: "edge" },
    svgElement("title", {}, `${from.name} · ${edge.reads} · ${to.name}${edge.note ? ` (${edge.note})` : ""}`),
    svgElement("path", {
      d: path,
      fill: "none",
      stroke: colour,
      "stroke-width": edge.width,
      "stroke-dasharray": edge.dashes?.join(" ") ?? false,
    }),
    edge.directed && svgElement("path", { d: arrowhead(edge), fill: colour, transform: tip }),
    edge.crossed &&
      svgElement("path", { d: CROSS, stroke: colours.ink, "stroke-width": 3, transform: `${middle} rotate(${(angle * 180) / Math.PI})` }),
    edge.caption && svgElement("text", { y: -10, "text-anchor": "middle", "font-size": 10, fill: colour, transform: middle }, edge.caption),
  );
}

function nodeElement(node, colours) {
  const rows = node.name.split(" ").reduce((lines, word) => {
    const fits = lines.length && `${lines.at(-1)}${word}`.length <= (node.side ? node.room * 0.16 : LINE_LENGTH);
    return fits ? lines.with(-1, `${lines.at(-1)}${word} `) : [...lines, `${word} `];
  }, []);
  const halo = { stroke: colours.card, "stroke-width": 3, "paint-order": "stroke" };
  const x = node.x + node.side * (node.size / 2 + 4);
  const upright = node.above ? -node.size / 2 - node.font * (rows.length + 0.3) : node.size / 2;
  const y = node.y + (node.side ? -node.font * (rows.length / 2 + 0.15) : upright);
  const text = {
    y,
    "text-anchor": ["end", "middle", "start"][node.side + 1],
    "font-size": node.font,
    "font-weight": node.chosen && "bold",
  };
  return svgElement(
    "g",
    { class: "node" },
    svgElement("circle", { cx: node.x, cy: node.y, r: node.size / 2, fill: node.chosen ? colours.accent : colours.soft }),
    svgElement(
      "text",
      { ...text, ...halo, fill: colours.ink },
      rows.map((row) => svgElement("tspan", { x, dy: node.font }, row)),
    ),
  );
}

function legend(graph, diagram, colours) {
  return graph
    .legendEntries(diagram.lines)
    .map(({ name, hue, dashes, crossed, directed, barred }, row) => [
      svgElement("path", {
        d: `M0 ${20 * row - 4}h26`,
        stroke: colours.of(hue ?? ""),
        "stroke-width": 3,
        "stroke-dasharray": dashes?.join(" ") ?? false,
      }),
      directed && svgElement("path", { d: arrowhead({ barred }), fill: colours.of(hue), transform: `translate(29 ${20 * row - 4})` }),
      crossed && svgElement("path", { d: CROSS, stroke: colours.ink, "stroke-width": 3, transform: `translate(13 ${20 * row - 4})` }),
      svgElement("text", { x: 34, y: 20 * row }, name),
    ]);
}
