// Two slices of the corpus, or two layers: the words that differ most, and one word's neighbours lost, kept and gained.
import { go, linkTo } from "address";
import { counted, isolated, make, note, number, section } from "dom";
import { clearDrawing, draw, isNarrow } from "drawing";
import { layerColour, layerDot, message, nameOf, quotation } from "parts";
import { setPanel, setScreen } from "screen";
import { ask, network } from "source";

export const tab = "Compare";

export async function show({ a = network.sides[0].layer, b = network.sides.at(-1).layer, w }) {
  const link = (word) => linkTo({ view: "compare", a, b, w: word });
  const banner = choices(a, b, w);
  setScreen({ title: "Compare", banner });
  const ranking = w ? null : await ask("changes", { a, b }).catch((error) => ({ error }));
  const found = ranking?.error
    ? ranking
    : await ask("change", { a, b, w: w ?? ranking.rows[0].node.key }).catch((error) => ({ error }));
  const back = make("a.close", { href: link(null), ariaLabel: "Back to the ranking" }, "×");
  if (ranking?.rows) setPanel(`changes ${a} ${b}`, rankingPanel(ranking, link));
  else setPanel(`change ${a} ${b} ${w}`, w && back, !found.error && wordPanel(found));
  if (found.error) return clearDrawing(make("div.empty", { role: "alert" }, message(found.error.message)));

  setScreen({
    title: `${found.node.label} in ${found.sides.map((side) => side.name).join(" and ")}`,
    banner,
    cypher: { w: found.node.key, layers: `${a},${b}`, n: 10 },
    hint: "Neighbours that the word has on both sides stand in the middle.",
  });
  drawChange(found, link);
}

function choices(a, b, w) {
  const choice = (own, name) => {
    const options = network.sides.map((x) => make("option", { value: x.layer, selected: x.layer === own }, x.name));
    // Choosing the other side's value swaps the two.
    const onchange = ({ target: { value } }) =>
      go(linkTo({ view: "compare", a: a === value ? own : a, b: b === value ? own : b, [name]: value, w }));
    return make("select", { ariaLabel: name === "a" ? "First side" : "Second side", onchange }, options);
  };
  return make("p.chain", {}, layerDot(a), choice(a, "a"), make("span.step", {}, "→"), layerDot(b), choice(b, "b"));
}

function drawChange({ node, sides, lost, kept, gained }, link) {
  const at = (along, across) => (isNarrow() ? { x: across, y: along } : { x: along, y: across });
  const centres = sides.map((side, i) => ({
    ...node,
    key: `side ${i}`,
    role: "centre",
    at: at(i - 0.5, 0),
    link: link(node.key),
    content: make("span.stacked", {}, make("bdi.label", {}, node.label), make("small.lang", {}, side.name)),
  }));
  const [nodes, edges] = [[...centres], []];
  const columns = [
    { words: lost, along: -1, owners: [0] },
    { words: kept, along: 0, owners: [0, 1] },
    { words: gained, along: 1, owners: [1] },
  ];
  for (const { words, along, owners } of columns) {
    const colour = along ? layerColour(sides[owners[0]].layer) : undefined;
    words.forEach((word, i) => {
      const across = (2 * i - words.length + 1) / Math.max(words.length, 10);
      nodes.push({ ...word, colour, role: along ? "tinted" : "plain", at: at(along, across), link: link(word.key) });
      for (const own of owners)
        edges.push({ from: `side ${own}`, to: word.key, colour: layerColour(sides[own].layer), width: 2, link: null });
    });
  }
  draw(nodes, edges);
}

function rankingPanel({ rows, count, significant }, link) {
  const row = (x) =>
    make(
      "li",
      {},
      make("a", { href: link(x.node.key) }, x.significant ? make("b", {}, nameOf(x.node)) : nameOf(x.node)),
      make("span.count", {}, `${number(x.frequency_a)} → ${number(x.frequency_b)} uses`),
    );
  const summary =
    significant === null
      ? `${counted(count, "word")}, ranked by how little their neighbours overlap, with no test.`
      : `${number(significant)} of ${counted(count, "word")} differ more than shuffled documents do. Those are bold.`;
  return [make("h1", {}, "Most changed"), note(summary), make("ol", {}, rows.map(row))];
}

function wordPanel({ node, sides, course, note: reason }) {
  const quoted = (side) =>
    side.sentences.length > 0 &&
    section([layerDot(side.layer), `${side.name}: ${counted(side.frequency, "use")}`], side.sentences.map(quotation));
  const stage = (x) => [
    make("dt", {}, x.slice),
    make("dd", {}, isolated(x.neighbors.join(", ")), " ", make("span.count", {}, `${x.per_million.toFixed(0)} per million`)),
  ];
  return [
    make("h1", {}, nameOf(node)),
    reason && message(reason),
    sides.map(quoted),
    course.length > 0 && section("Its course", make("dl", {}, course.map(stage))),
  ];
}
