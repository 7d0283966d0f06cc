// A word among its neighbours. The nearer its rank, the nearer a neighbour stands, and linked ones stand side by side.
import { chosenEdge, edgeLink, linkTo, wordLink } from "address";
import { isolated, make, note, section } from "dom";
import { draw, isNarrow } from "drawing";
import { sentences, showEdge } from "evidence";
import { circularOrder, polar, scatter } from "layout";
import {
  byRank,
  chips,
  drawnEdge,
  edgesOf,
  gallery,
  labelsOf,
  layerDot,
  message,
  nameOf,
  player,
  playlist,
  strongestEdges,
  thumbnail,
} from "parts";
import { setPanel, setScreen } from "screen";
import { ask, isExported, layerNamed, network } from "source";
import { someWord } from "views/themes";

const CROWDED = 60;

export const tab = "Neighbours";
export const needsWord = true;

export async function show(address) {
  const w = address.w ?? (isExported ? null : await someWord());
  const graph = await ask("around", { w, lang: address.lang, layers: address.layers });
  const nodes = new Map(graph.nodes.map((node) => [node.key, withShortLabel(node)]));
  const centres = graph.centres.map((key) => nodes.get(key));
  const all = edgesOf(graph).filter((edge) => graph.layers.includes(edge.layer) && edge.from !== edge.to);
  const n = Math.max(1, Math.min(graph.deepest, parseInt(address.n) || usualRanks(graph, all)));
  const edges = all.filter((edge) => edge.rank <= Math.ceil(n * layerNamed.get(edge.layer).share));
  const steps = stepsFrom(graph.centres, edges, graph.radius);
  const inside = edges.filter((edge) => steps.has(edge.from) && steps.has(edge.to));
  const leadsOut = (edge) => steps.get(edge.from) === 0 || steps.get(edge.to) > steps.get(edge.from);
  const spokes = byRank(inside.filter(leadsOut));
  const crossLinks = inside.filter((edge) => !leadsOut(edge) && steps.get(edge.to) > 0);
  const others = address.among === "no" ? [] : strongestEdges(crossLinks, 2);
  const reasons = Map.groupBy(spokes, (edge) => edge.to);
  const keys = [...new Set([...graph.centres, ...reasons.keys()])];
  const isStar = centres.length === 1 && graph.radius <= 1;
  const places = isStar ? starPlaces(keys, reasons, all) : freePlaces(keys, [...spokes, ...others]);

  const edge = chosenEdge(address);
  setScreen({
    title: labelsOf(centres),
    layers: { available: graph.available, chosen: graph.layers, several: true },
    ranks: spokes.length > 0 && { n, deepest: graph.deepest },
    cypher: { w: centres[0].key, layers: graph.layers.join(","), n, ...edge },
    banner: remark(graph, centres[0], address),
    hint: spokes.length ? "Click a word to move to it, or a line to see why it is there." : "",
  });
  const drawnNode = (key) => ({
    ...nodes.get(key),
    at: places.get(key),
    link: wordLink(key),
    role: steps.get(key) ? "plain" : "centre",
    card: steps.get(key) && (() => card(nodes.get(key), reasons.get(key), nodes)),
  });
  const spoke = (edge) => drawnEdge(edge, steps.get(edge.from) && keys.length > CROWDED ? "faint" : "");
  draw(keys.map(drawnNode), [...others.map((x) => drawnEdge(x, "faint")), ...spokes.map(spoke)]);
  await (edge ? showEdge(address) : describe(centres[0], spokes, nodes, address));
}

// A sound goes by its file's name without the folders.
const withShortLabel = (node) =>
  node.kind === "sound" ? { ...node, file: node.label, label: `♪ ${node.label.split("/").pop()}` } : node;

// As many ranks as give a picture that is easy to read.
function usualRanks(graph, edges) {
  if (isExported) return graph.deepest;
  const own = edges.filter((edge) => edge.from === graph.centres[0]);
  const neighbours = (n) => new Set(own.filter((edge) => edge.rank <= n).map((edge) => edge.to)).size;
  let n = isNarrow() ? 12 : 20;
  while (n > 3 && neighbours(n) > (isNarrow() ? 14 : 24)) n -= 1;
  return n;
}

// How many steps each node lies from the centres, within the radius.
function stepsFrom(centres, edges, radius) {
  const steps = new Map(centres.map((key) => [key, 0]));
  for (let step = 1, before = 0; step <= radius && steps.size > before; step++) {
    before = steps.size;
    for (const { from, to } of edges) if (steps.get(from) === step - 1 && !steps.has(to)) steps.set(to, step);
  }
  return steps;
}

function ties(keys, edges, most) {
  const place = new Map(keys.map((key, i) => [key, i]));
  const among = strongestEdges(
    edges.filter((edge) => place.has(edge.from) && place.has(edge.to)),
    most,
  );
  return among.map((edge) => [place.get(edge.from), place.get(edge.to), 1 / Math.sqrt(edge.rank)]);
}

// The order comes from all ranks, so that it holds still while the slider moves.
function starPlaces([centre, ...shown], reasons, all) {
  const every = [...new Set(all.filter((edge) => edge.from === centre).map((edge) => edge.to))];
  const order = circularOrder(every.length, ties(every, all, 4))
    .map((i) => every[i])
    .filter((key) => reasons.has(key));
  const radius = (key) => 0.56 + (0.5 * (shown.indexOf(key) + 1)) / shown.length;
  const placed = order.map((key, i) => [key, polar((2 * Math.PI * (i + 0.3)) / order.length, radius(key))]);
  return new Map([[centre, { x: 0, y: 0 }], ...placed]);
}

export function freePlaces(keys, edges, most = Infinity) {
  const points = scatter(keys.length, ties(keys, edges, most));
  return new Map(keys.map((key, i) => [key, points[i]]));
}

function remark(graph, centre, address) {
  const lacking = (address.layers?.split(",") ?? []).filter((name) => !graph.available.includes(name));
  if (graph.partial)
    return message("This page has only a part of this word's neighbours. `graphdsm explore NET` has all.");
  if (!graph.available.length) return note(nameOf(centre), " has no neighbours in any layer.");
  return (
    lacking.length > 0 &&
    note(nameOf(centre), ` has no neighbours in ${lacking.join(", ")}. Shown: ${graph.layers.join(", ")}.`)
  );
}

function card(node, edges, nodes) {
  const line = (x) =>
    make(
      "p",
      {},
      layerDot(x.layer),
      `${x.layer}: rank ${x.rank} of `,
      isolated(nodes.get(x.from).label),
      `, weight ${x.weight}`,
    );
  return [make("b", {}, nameOf(node)), edges.slice(0, 8).map(line)];
}

async function describe(centre, spokes, nodes, { more }) {
  const asked = [ask("details", { w: centre.key }), ask("why", { w: centre.key, more })];
  const [{ properties, translations }, found] = await Promise.all(asked);
  const facts = Object.entries(properties).filter(
    ([name, value]) => value !== centre.label && `${name} ${value}` !== "frequency 0",
  );
  const own = spokes.filter((edge) => edge.from === centre.key);
  const rows = [...Map.groupBy(own, (edge) => edge.to)];
  const row = ([key, edges]) => {
    const ranks = edges.map((edge) => make("span", { title: edge.layer }, layerDot(edge.layer), String(edge.rank)));
    const why = make("a.why", { href: edgeLink(centre.key, key), ariaLabel: `Why ${nodes.get(key).label}` }, "why");
    return make(
      "li",
      {},
      make("a", { href: wordLink(key) }, nameOf(nodes.get(key))),
      make("span.count", {}, ranks),
      why,
    );
  };
  const company = found.contexts.map(({ word }) => ({ key: word, label: word }));
  const language = ({ lang, nodes }) => [
    make("dt", {}, lang),
    make("dd", {}, chips(nodes.map((x) => ({ ...x, lang: "" })))),
  ];
  const searches =
    centre.kind === "word" &&
    network.views.includes("search") &&
    linkTo({ view: "search", q: centre.label, lang: centre.lang });
  setPanel(
    centre.key,
    make("h1", {}, nameOf(centre)),
    centre.kind === "image" && make("p.large", {}, thumbnail(centre.picture, centre.label)),
    centre.kind === "sound" && make("p", {}, player(centre.file, "Play")),
    make(
      "dl.facts",
      {},
      facts.map(([name, value]) => [make("dt", {}, name), make("dd", { dir: "auto" }, value)]),
    ),
    gallery("Pictures", found.pictures),
    playlist("Sounds", found.sounds),
    translations.length > 0 && section("Translations", make("dl.translations", {}, translations.map(language))),
    rows.length > 0 && section("Neighbours, with their ranks", make("ol.neighbours", {}, rows.map(row))),
    sentences("In the corpus", found),
    !isExported && company.length > 0 && section("Often in its sentences", chips(company)),
    searches && make("p", {}, make("a.button", { href: searches }, "Search the pictures")),
  );
}
