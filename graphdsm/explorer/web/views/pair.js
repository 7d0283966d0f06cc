// Two words: the neighbours that they share, the path between them, and their evidence.
import { chosenEdge, edgeLink, go, linkTo, wordLink } from "address";
import { counted, fill, make, note, section } from "dom";
import { clearDrawing, draw, isNarrow } from "drawing";
import { pairEvidence, showEdge } from "evidence";
import { finder } from "finder";
import { chips, drawnEdge, edgesOf, nameOf, wordChip } from "parts";
import { setPanel, setScreen } from "screen";
import { ask } from "source";
import { someWord } from "views/themes";

export const tab = "Two words";
export const needsWord = true;

export async function show(address) {
  const w = address.w ?? (await someWord());
  if (!address.with) return askForOther({ ...address, w });
  const question = { w, with: address.with, lang: address.lang, layers: address.layers };
  const graph = await ask("shared", question);
  const [a, b, ...others] = graph.nodes;
  const edges = edgesOf(graph).filter((edge) => edge.from !== b.key || edge.to !== a.key);
  const lists = (centre, node) => edges.some((edge) => edge.from === centre.key && edge.to === node.key);
  const both = others.filter((node) => lists(a, node) && lists(b, node));
  const [onlyA, onlyB] = [a, b].map((centre) => others.filter((node) => lists(centre, node) && !both.includes(node)));

  const chain = make("p.chain", {}, "\u00a0");
  const edge = chosenEdge(address);
  setScreen({
    title: `${a.label} and ${b.label}`,
    layers: { available: graph.available, chosen: [graph.layer] },
    cypher: { w: a.key, with: b.key, layers: graph.layer, ...edge },
    banner: chain,
    hint: `They share ${counted(graph.count, "neighbour")} in ${graph.layer}. The nearest stand between them.`,
  });
  const centres = [a, b].map((node, i) => ({ ...node, role: "centre", at: turned(i - 0.5, 0) }));
  const nodes = [...centres, ...column(both, 0, "tinted"), ...column(onlyA, -1), ...column(onlyB, 1)];
  draw(
    nodes.map((node) => ({ ...node, link: wordLink(node.key) })),
    edges.map((x) => drawnEdge(x)),
  );

  const another = finder("Another second word", (key) =>
    go(linkTo({ view: "pair", w: a.key, with: key, layers: address.layers })),
  );
  const describe = (found) => {
    const [heading, ...evidence] = pairEvidence(found);
    const shared = both.length > 0 && section("Neighbours of both", chips(both));
    setPanel(JSON.stringify([a.key, b.key]), heading, evidence, shared, section("Compare", another));
  };
  await (edge ? showEdge(address) : ask("why", { w: a.key, with: b.key, more: address.more }).then(describe));
  fill(chain, steps(await ask("path", question)));
}

// The words stand left and right, or on a phone above and below.
const turned = (along, across) => (isNarrow() ? { x: across, y: 1.15 * along } : { x: along, y: across });

// The nearest stand in the middle, beside the line between the two words, which stays free.
function column(nodes, along, role) {
  const rows = Math.max(3, Math.ceil(nodes.length / 2));
  return nodes.map((node, i) => {
    const across = ((i % 2 ? 1 : -1) * (Math.floor(i / 2) + (along ? 0.5 : 1))) / rows;
    const stagger = isNarrow() ? 0.14 * ((Math.floor(i / 2) % 3) - 1) : 0;
    return { ...node, role, at: turned(along * (1 - 0.15 * across ** 2) + stagger, along ? 0.8 * across : across) };
  });
}

function steps({ nodes, n }) {
  if (!nodes.length) return `No path joins them through each word's ${n} nearest.`;
  const arrow = (from, to) =>
    make("a.step", { href: edgeLink(from.key, to.key), ariaLabel: `Why ${from.label} leads to ${to.label}` }, "→");
  const label = make("span.count", { title: `The strongest chain through each word's ${n} nearest` }, "Path");
  return [label, nodes.map((node, i) => [i > 0 && arrow(nodes[i - 1], node), wordChip(node)])];
}

async function askForOther({ w, lang }) {
  const graph = await ask("around", { w, lang });
  const first = graph.nodes.find((node) => node.key === graph.centres[0]);
  const link = (key) => linkTo({ view: "pair", w: first.key, with: key });
  const nearest = graph.edges
    .filter(([source]) => graph.nodes[source] === first)
    .slice(0, 8)
    .map(([, target]) => graph.nodes[target]);
  const box = finder("A second word", (key) => go(link(key)));
  setScreen({ title: "Two words" });
  setPanel(null);
  const examples = make(
    "p.chips",
    {},
    nearest.map((node) => make("a.chip", { href: link(node.key) }, nameOf(node))),
  );
  clearDrawing(
    make(
      "div.empty",
      {},
      make("h1", {}, nameOf(first), " and …"),
      box,
      note("Any word will do, near or far."),
      examples,
    ),
  );
  box.querySelector("input").focus();
}
