// One theme of the map: its most typical words, and the edges among them.
import { chosenEdge, linkTo, wordLink } from "address";
import { counted, make, note, section } from "dom";
import { draw, isNarrow } from "drawing";
import { showEdge } from "evidence";
import { chips, drawnEdge, edgesOf, labelsOf, strongestEdges } from "parts";
import { setPanel, setScreen } from "screen";
import { ask } from "source";
import { freePlaces } from "views/word";

export const under = "Themes";

export async function show(address) {
  const graph = await ask("theme", { id: address.id, layers: address.layers });
  const nodes = graph.nodes.slice(0, isNarrow() ? 22 : 44);
  const keys = nodes.map((node) => node.key);
  const edges = edgesOf(graph).filter((edge) => keys.includes(edge.from) && keys.includes(edge.to));
  const places = freePlaces(keys, edges, 4);
  const title = labelsOf(nodes.slice(0, 3));
  const edge = chosenEdge(address);
  setScreen({
    title,
    cypher: edge || { nodes: JSON.stringify(keys), layers: graph.layer, n: 10 },
    hint: "Click a word to move to it, or a line to see why it is there.",
  });
  const drawnNode = (node, i) => ({
    ...node,
    at: places.get(node.key),
    link: wordLink(node.key),
    role: i < 3 ? "tinted" : "plain",
  });
  draw(
    nodes.map(drawnNode),
    strongestEdges(edges, 2).map((x) => ({ ...drawnEdge(x), width: 1 + 2 / Math.sqrt(x.rank) })),
  );
  if (edge) return showEdge(address);
  setPanel(
    `theme ${address.id}`,
    make("h1", { dir: "auto" }, title),
    note(
      `A theme of ${counted(graph.size, "word")} in ${graph.layer}. `,
      make("a", { href: linkTo({ view: "themes", layers: address.layers }) }, "All themes"),
    ),
    section("Most typical first", chips(graph.nodes)),
  );
}
