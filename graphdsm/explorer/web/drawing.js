// Draws a graph. Nodes are links in HTML, so that labels keep their size and take the keyboard; edges lie beneath in SVG.
//
// A node has a `key`, a `label`, a place `at` from -1 to 1 and a `link`; and perhaps a `role`, which is a class, a
// `colour`, a `picture`, a `size`, its own `content` and a `card`. An edge has the keys `from` and `to`, a `colour` and a
// `width`; and perhaps a `link`, a `title` and a `role`.
import { edgeLink, here } from "address";
import { fill, find, make, makeSvg, shortened } from "dom";
import { separate } from "layout";
import { parallels, thumbnail } from "parts";
import { network } from "source";

const MOVE_MS = 320;
const MOST_MOVED = 200;
const [stage, card] = [find("#stage"), find("#card")];
const sheet = make("div.sheet");
let boxes = new Map();
let drawn = { signature: "", nodes: [], edges: [], size: "" };
let frame;

export const isNarrow = () => stage.clientWidth < 620;

export const stageArea = () => stage.clientWidth * stage.clientHeight;

export function draw(nodes, edges) {
  const signature = JSON.stringify([nodes.map((x) => [x.key, x.at, x.role]), edges.map((x) => [x.from, x.to])]);
  const focused = [...boxes].find(([, box]) => box.element === document.activeElement)?.[0];
  const before = sheet.isConnected ? boxes : new Map();
  boxes = new Map(nodes.map((node) => [node.key, { node, element: nodeElement(node), lines: [] }]));
  const lines = linesOf(edges);
  const svg = makeSvg(
    "svg",
    { "aria-hidden": true },
    lines.map((line) => line.element),
  );
  card.hidden = true;
  fill(
    sheet,
    svg,
    [...boxes.values()].map((box) => box.element),
  );
  if (!sheet.isConnected) fill(stage, sheet);
  const isNew = signature !== drawn.signature;
  arrange([...boxes.values()], isNew);
  drawn = { signature, nodes, edges, size: stageSize() };
  boxes.get(focused)?.element.focus({ preventScroll: true });
  move(before, lines, isNew);
}

// Show something other than a graph.
export function clearDrawing(...content) {
  cancelAnimationFrame(frame);
  card.hidden = true;
  fill(stage, content);
  document.body.dataset.drawn = 0;
}

function nodeElement(node) {
  const picture = thumbnail(node.picture);
  const label = node.kind === "image" && picture ? null : make("bdi.label", {}, shortened(node.label, 40));
  const style = { "--colour": node.colour ?? network.kinds[node.kind] ?? "gray", "--size": node.size ?? 1 };
  const content = node.content ?? [picture, label, node.lang && make("small.lang", {}, node.lang)];
  const element = make(`a.node.${node.role ?? "plain"}`, { href: node.link, style, draggable: false }, content);
  Object.assign(element.dataset, { key: node.key, kind: node.kind });
  if (!label) element.ariaLabel = node.label;
  for (const name of ["pointerenter", "focus"]) element.addEventListener(name, () => point(node.key));
  for (const name of ["pointerleave", "blur"]) element.addEventListener(name, () => point(null));
  return element;
}

// Light up a node's edges, and show its card.
function point(key) {
  const box = boxes.get(key);
  for (const line of sheet.querySelectorAll(".lit")) line.classList.remove("lit");
  for (const line of box?.lines ?? []) line.element.classList.add("lit");
  card.hidden = !box?.node.card;
  if (card.hidden) return;
  fill(card, box.node.card());
  const { left, width, top, bottom } = box.element.getBoundingClientRect();
  card.style.left = `${Math.max(4, Math.min(innerWidth - card.offsetWidth - 4, left + (width - card.offsetWidth) / 2))}px`;
  card.style.top = `${bottom + card.offsetHeight + 8 < innerHeight ? bottom + 6 : top - card.offsetHeight - 6}px`;
}

function linesOf(edges) {
  const { from, to } = here();
  return parallels(edges).flatMap((group) =>
    group.map((edge, place) => {
      const paths = ["target", "line"].map((name) => makeSvg("path", { class: name }));
      const isChosen = [edge.from, edge.to].includes(from) && [edge.from, edge.to].includes(to);
      const attributes = { class: `edge ${edge.role ?? ""} ${isChosen ? "chosen" : ""}`, tabindex: -1 };
      const link = edge.link === undefined ? edgeLink(edge.from, edge.to) : edge.link;
      const title = edge.title && makeSvg("title", {}, edge.title);
      const element = link
        ? makeSvg("a", { ...attributes, href: link }, title, paths)
        : makeSvg("g", attributes, paths[1]);
      element.style.setProperty("--colour", edge.colour);
      element.style.setProperty("--width", `${edge.width}px`);
      const line = { element, paths, ends: [edge.from, edge.to].sort().map((key) => boxes.get(key)) };
      for (const box of line.ends) box.lines.push(line);
      return Object.assign(line, { bend: 16 * (place - (group.length - 1) / 2) });
    }),
  );
}

// Give each box its place in pixels. Labels never shrink: if they do not fit, the sheet grows and the stage scrolls.
function arrange(all, isNew) {
  const [gap, scrolled] = [isNarrow() ? 5 : 12, [stage.scrollLeft, stage.scrollTop]];
  Object.assign(sheet.style, { width: "", height: "" });
  let [width, height] = [stage.clientWidth, stage.clientHeight];
  for (const box of all) {
    const [fixed, round] = [box.node.role === "centre", box.node.role === "bubble"];
    Object.assign(box, { width: box.element.offsetWidth, height: box.element.offsetHeight, fixed, round });
  }
  const needed = all.reduce((sum, box) => sum + (box.width + gap) * (box.height + gap) * (box.round ? 1 : 1.8), 0);
  let growth = Math.max(1, needed / (width * height));
  for (let attempt = 0; attempt < 6; attempt++, growth = 1.15) {
    const across = all.length > 150 ? Math.sqrt(growth) : 1;
    [width, height] = [width * across, (height * growth) / across];
    for (const box of all) {
      box.x = width / 2 + box.node.at.x * (width / 2 - (isNarrow() ? 30 : 80));
      box.y = height / 2 + box.node.at.y * (height / 2 - (isNarrow() ? 24 : 48));
    }
    if (separate(all, width, height, gap) || all.length > 300) break;
  }
  Object.assign(sheet.style, { width: `${width}px`, height: `${height}px` });
  const centre = all.find((box) => box.fixed) ?? { x: 0, y: 0 };
  stage.scrollTo(...(isNew ? [centre.x - stage.clientWidth / 2, centre.y - stage.clientHeight / 2] : scrolled));
}

// Nodes glide from where they were, so that the eye can follow a step from word to word.
function move(before, lines, isNew) {
  const all = [...boxes.values()];
  const glides = isNew && all.length <= MOST_MOVED && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  const origin = before.get(all.find((box) => box.fixed)?.node.key)?.now;
  const starts = all.map((box) => before.get(box.node.key)?.now ?? origin ?? box);
  const began = performance.now();
  const step = () => {
    const left = glides ? Math.max(0, 1 - (performance.now() - began) / MOVE_MS) ** 3 : 0;
    all.forEach((box, i) => {
      box.now = { x: box.x + left * (starts[i].x - box.x), y: box.y + left * (starts[i].y - box.y) };
      box.element.style.translate = `${Math.round(box.now.x - box.width / 2)}px ${Math.round(box.now.y - box.height / 2)}px`;
      box.element.style.opacity = before.has(box.node.key) ? 1 : 1 - left;
    });
    for (const line of lines) for (const path of line.paths) path.setAttribute("d", curve(line));
    if (left) frame = requestAnimationFrame(step);
    else document.body.dataset.drawn = all.length;
  };
  cancelAnimationFrame(frame);
  delete document.body.dataset.drawn;
  step();
}

function curve({ ends: [{ now: a }, { now: b }], bend }) {
  const share = bend / (Math.hypot(b.x - a.x, b.y - a.y) || 1);
  const [x, y] = [(a.x + b.x) / 2 + share * (a.y - b.y), (a.y + b.y) / 2 + share * (b.x - a.x)];
  return `M${a.x} ${a.y}Q${x} ${y} ${b.x} ${b.y}`;
}

const stageSize = () => `${stage.offsetWidth} ${isNarrow() || stage.offsetHeight}`;
new ResizeObserver(() => {
  requestAnimationFrame(() => sheet.isConnected && stageSize() !== drawn.size && draw(drawn.nodes, drawn.edges));
}).observe(stage);
