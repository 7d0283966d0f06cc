// A map of the whole network: a bubble for each theme, near those with which it has most edges.
import { linkTo } from "address";
import { counted, isolated, make, note, number, section } from "dom";
import { draw, stageArea } from "drawing";
import { scatter } from "layout";
import { dot, hue, labelsOf, layerDot } from "parts";
import { setPanel, setScreen } from "screen";
import { ask, network } from "source";

const [NARROWEST, WIDEST, FILLED] = [80, 170, 0.6];
const title = network.name || "The network";

export const tab = "Themes";

// A word to begin with, for a view that was given none.
export async function someWord() {
  const { themes } = await ask("themes");
  return themes[Math.floor(themes.length / 3)].nodes[0].key;
}

export async function show(address) {
  const map = await ask("themes", { layers: address.layers });
  const available = network.layers
    .filter((layer) => layer.of_words || layer.name === map.layer)
    .map((layer) => layer.name);
  const labels = map.themes.flatMap((theme) => theme.nodes.slice(0, 3).map((node) => node.key));
  setScreen({
    title,
    layers: { available, chosen: [map.layer] },
    cypher: { nodes: JSON.stringify(labels), layers: map.layer, n: 20 },
    hint: "Click a theme to see its words.",
  });
  // The panel comes first, since the bubbles share the room that it leaves.
  setPanel("themes", make("h1", {}, title));
  const strongest = Math.max(...map.ties.map(([, , tie]) => tie));
  const points = scatter(
    map.themes.length,
    map.ties.map(([a, b, tie]) => [a, b, Math.sqrt(tie / strongest)]),
  );
  const widths = map.themes.map(({ size }) => 0.55 + 0.45 * Math.sqrt(size / map.themes[0].size));
  const scale = Math.min(
    WIDEST,
    Math.sqrt((FILLED * stageArea()) / widths.reduce((sum, width) => sum + width ** 2, 0)),
  );
  const bubbles = map.themes.map(({ size, nodes }, id) => ({
    key: `theme ${id}`,
    label: labelsOf(nodes),
    role: "bubble",
    at: { x: 0.92 * points[id].x, y: 0.92 * points[id].y },
    size: Math.max(NARROWEST, scale * widths[id]),
    colour: hue(Math.atan2(points[id].y, points[id].x) / (2 * Math.PI)),
    link: linkTo({ view: "theme", id, layers: address.layers }),
    content: nodes.slice(0, 3).map((node) => make("bdi.label", {}, node.label)),
    card: () => [make("b", {}, counted(size, "word")), make("p", {}, labelsOf(nodes))],
  }));
  const tie = ([a, b, tie]) => ({
    from: `theme ${a}`,
    to: `theme ${b}`,
    colour: bubbles[a].colour,
    width: 1 + (7 * tie) / strongest,
    link: null,
    role: "faint",
  });
  draw(bubbles, map.ties.map(tie));
  describe(map, bubbles);
}

function describe(map, bubbles) {
  const counts = Object.entries(network.counts)
    .reverse()
    .map(([kind, count]) => counted(count, kind));
  const layer = ({ name, meaning }) => [make("dt", {}, layerDot(name), name), make("dd", {}, meaning)];
  const row = ({ size, nodes }, id) => {
    const { link, colour } = bubbles[id];
    const words = isolated(labelsOf(nodes.slice(0, 4)));
    return make("li", {}, make("a", { href: link }, dot(colour), words), make("span.count", {}, number(size)));
  };
  const shown = map.count > map.themes.length ? `The ${map.themes.length} largest of ` : "";
  setPanel(
    "themes",
    make("h1", {}, title),
    note([...counts, network.sentences > 0 && counted(network.sentences, "sentence")].filter(Boolean).join(" · ")),
    section("What links two words", make("dl.facts", {}, network.layers.map(layer))),
    section(
      `${shown}${counted(map.count, "theme")} among ${counted(map.words, "word")}`,
      make("ol.themes", {}, map.themes.map(row)),
    ),
  );
}
