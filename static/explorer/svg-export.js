// A scene as an SVG file, on white for print. It is built as a document, so names stay text.

import { FONT, palette } from "./diagram.js";

const MARGIN_Y = 70;
const CAPTION_HEIGHT = 24;
const LINE_LENGTH = 15;
const CROSS = "M0 -7V7";
const headOf = ({ barred }) => (barred ? "M0 -9V9H-4V-9Z" : "M0 0L-12 -6V6Z");

function s(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, typeof value === "number" ? +value.toFixed(1) : value);
  }
  for (const child of children.flat(2).filter(Boolean)) {
    element.append(typeof child === "string" ? child.replace(/[\0-\x1f\ufffe\uffff]/g, " ") : child);
  }
  return element;
}

/** `caption` says how much of the graph it has. */
export function svgOf(network, scene, positionOf, caption) {
  const colours = palette("light");
  const nodes = new Map(scene.nodes.map((node) => [node.id, { ...node, ...positionOf(node) }]));
  const [xs, ys] = ["x", "y"].map((axis) => [0, ...[...nodes.values()].map((node) => node[axis])]);
  const marginX = 40 + Math.max(150, ...scene.nodes.map((node) => node.room));
  const [left, top] = [Math.min(...xs) - marginX, Math.min(...ys) - MARGIN_Y - CAPTION_HEIGHT];
  const key = legend(network, scene, colours);
  const width = Math.max(...xs) + marginX - left + 170;
  const height = Math.max(Math.max(...ys) + MARGIN_Y - top, 20 * key.length + 40);
  const picture = s(
    "svg",
    { viewBox: `${left} ${top} ${width} ${height}`, width, height, "font-family": FONT, role: "img" },
    s("title", {}, network.graph.title),
    s("rect", { x: left, y: top, width, height, fill: colours.card }),
    scene.lines.map((each) => line(each, nodes.get(each.source), nodes.get(each.target), colours)),
    [...nodes.values()].map((node) => dot(node, colours)),
    s("text", { class: "caption", x: left + 16, y: top + 24, "font-size": 13, fill: colours.soft }, caption),
    s("g", { transform: `translate(${left + width - 170} ${top + 24})`, "font-size": 13, fill: colours.ink }, key),
  );
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

function line(edge, from, to, colours) {
  const colour = colours.of(edge.hue);
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const via = { x: (from.x + to.x) / 2 - edge.bend * Math.sin(angle), y: (from.y + to.y) / 2 + edge.bend * Math.cos(angle) };
  const path = `M${from.x.toFixed(1)} ${from.y.toFixed(1)}Q${[via.x, via.y, to.x, to.y].map((n) => n.toFixed(1)).join(" ")}`;
  const arrival = (Math.atan2(to.y - via.y, to.x - via.x) * 180) / Math.PI;
  const tip = `translate(${to.x} ${to.y}) rotate(${arrival}) translate(${-to.size / 2} 0)`;
  const middle = `translate(${(from.x + 2 * via.x + to.x) / 4} ${(from.y + 2 * via.y + to.y) / 4})`;
  return s(
    "g",
    { class: "edge" },
    s("title", {}, `${from.name} · ${edge.reads} · ${to.name}${edge.note ? ` (${edge.note})` : ""}`),
    s("path", { d: path, fill: "none", stroke: colour, "stroke-width": edge.width, "stroke-dasharray": edge.dashes?.join(" ") ?? false }),
    edge.directed && s("path", { d: headOf(edge), fill: colour, transform: tip }),
    edge.crossed && s("path", { d: CROSS, stroke: colours.ink, "stroke-width": 3, transform: `${middle} rotate(${(angle * 180) / Math.PI})` }),
    edge.caption && s("text", { y: -10, "text-anchor": "middle", "font-size": 10, fill: colour, transform: middle }, edge.caption),
  );
}

function dot(node, colours) {
  const rows = node.name.split(" ").reduce((lines, word) => {
    const fits = lines.length && `${lines.at(-1)}${word}`.length <= (node.side ? node.room * 0.16 : LINE_LENGTH);
    return fits ? lines.with(-1, `${lines.at(-1)}${word} `) : [...lines, `${word} `];
  }, []);
  const halo = { stroke: colours.card, "stroke-width": 3, "paint-order": "stroke" };
  const x = node.x + node.side * (node.size / 2 + 4);
  const upright = node.above ? -node.size / 2 - node.font * (rows.length + 0.3) : node.size / 2;
  const y = node.y + (node.side ? -node.font * (rows.length / 2 + 0.15) : upright);
  const text = { y, "text-anchor": ["end", "middle", "start"][node.side + 1], "font-size": node.font, "font-weight": node.chosen && "bold" };
  return s(
    "g",
    { class: "node" },
    s("circle", { cx: node.x, cy: node.y, r: node.size / 2, fill: node.chosen ? colours.accent : colours.soft }),
    s("text", { ...text, ...halo, fill: colours.ink }, rows.map((row) => s("tspan", { x, dy: node.font }, row))),
  );
}

function legend(network, scene, colours) {
  return network.key(scene.lines).map(({ name, hue, dashes, crossed, directed, barred }, row) => [
    s("path", { d: `M0 ${20 * row - 4}h26`, stroke: colours.of(hue ?? ""), "stroke-width": 3, "stroke-dasharray": dashes?.join(" ") ?? false }),
    directed && s("path", { d: headOf({ barred }), fill: colours.of(hue), transform: `translate(29 ${20 * row - 4})` }),
    crossed && s("path", { d: CROSS, stroke: colours.ink, "stroke-width": 3, transform: `translate(13 ${20 * row - 4})` }),
    s("text", { x: 34, y: 20 * row }, name),
  ]);
}
