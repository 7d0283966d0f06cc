// A word's senses: the groups that its neighbours fall into, each with a sentence.
import { chosenEdge, wordLink } from "address";
import { make, note } from "dom";
import { draw, isNarrow } from "drawing";
import { showEdge } from "evidence";
import { polar } from "layout";
import { chips, hue, nameOf, quotation } from "parts";
import { setPanel, setScreen } from "screen";
import { ask, network } from "source";
import { someWord } from "views/themes";

export const tab = "Senses";
export const needsWord = true;

export async function show(address) {
  const w = address.w ?? (await someWord());
  const { node: centre, senses } = await ask("senses", { w, lang: address.lang, layers: address.layers });
  const most = Math.max(3, Math.floor((isNarrow() ? 18 : 36) / senses.length));
  const groups = senses.map((sense, i) => ({
    ...sense,
    colour: hue(0.68 + i / senses.length),
    drawn: sense.nodes.slice(0, most),
  }));
  // Each sense has a sector of the circle, with an empty place on each side.
  const places = groups.reduce((sum, group) => sum + group.drawn.length + 1.5, 0);
  const [nodes, edges] = [[{ ...centre, role: "centre", at: { x: 0, y: 0 }, link: wordLink(centre.key) }], []];
  let place = 0;
  for (const { drawn, colour } of groups) {
    drawn.forEach((node, i) => {
      const at = polar(2 * Math.PI * ((place + i) / places - 0.3), i % 2 ? 1 : 0.68);
      nodes.push({ ...node, at, colour, role: "tinted", link: wordLink(node.key) });
      edges.push({
        from: centre.key,
        to: node.key,
        colour,
        width: 1.2 + 2.4 / Math.sqrt(i + 1),
        title: "Click to see why.",
      });
    });
    place += drawn.length + 1.5;
  }

  const edge = chosenEdge(address);
  const available = network.layers.filter((layer) => layer.of_words).map((layer) => layer.name);
  setScreen({
    title: `Senses of ${centre.label}`,
    layers: { available, chosen: [address.layers ?? network.default_layer] },
    cypher: edge || { nodes: JSON.stringify(nodes.map((node) => node.key)), layers: address.layers, n: 10 },
    banner: !senses.length && note("The neighbours of ", nameOf(centre), " form no groups here."),
    hint: "A sense is a group of neighbours that are near each other too.",
  });
  draw(nodes, edges);
  if (edge) return showEdge(address);
  const sense = ({ share, nodes, sentence, colour }) =>
    make(
      "section.sense",
      { style: { "--colour": colour } },
      make("h3", {}, `${Math.round(100 * share)}% of its neighbours' weight`),
      chips(nodes.slice(0, 8)),
      sentence && quotation(sentence),
    );
  setPanel(`senses ${centre.key}`, make("h1", {}, nameOf(centre)), groups.map(sense));
}
