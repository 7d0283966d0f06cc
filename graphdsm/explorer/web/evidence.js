// Why two words are linked: each layer's part, their sentences, pictures, sounds, associations and contexts.
import { adjust, here, linkTo, withoutEdge, wordLink } from "address";
import { counted, isolated, make, note, number, section } from "dom";
import { chips, gallery, layerColour, layerDot, message, nameOf, playlist, quotation } from "parts";
import { revealPanel, setPanel } from "screen";
import { ask, isExported, layerNamed, network } from "source";

// Fill the panel with the evidence for the edge that the address names.
export async function showEdge({ from, to, more }) {
  const found = await ask("why", { w: from, with: to, more });
  const close = make("a.close", { href: withoutEdge(), ariaLabel: "Close the evidence" }, "×");
  const pair = linkTo({ view: "pair", w: from, with: to, layers: here().layers });
  const compare = network.views.includes("pair") && make("p", {}, make("a.button", { href: pair }, "What they share"));
  setPanel(JSON.stringify([from, to]), close, pairEvidence(found), compare);
  if (!more) revealPanel();
}

export function pairEvidence(found) {
  const [first, second] = found.nodes.map((node, i) => make(`a.word${i}`, { href: wordLink(node.key) }, nameOf(node)));
  const inText = found.count > 0 || found.contexts.length > 0;
  const tags = ({ words }) => (words.length > 1 ? "both" : isolated(words[0]));
  return [
    make("h1.pair", {}, first, make("span", {}, " & "), second),
    inText &&
      note(found.count ? `They meet in ${counted(found.count, "sentence")}.` : "They never meet in a sentence."),
    scores(found),
    found.associations.map((row) => associations(row, found.nodes)),
    gallery("Pictures that add most to the visual score", found.pictures, tags),
    playlist("Sounds that add most to the audio score", found.sounds, tags),
    sentences("Sentences", found),
    found.contexts.length > 0 &&
      section(
        "Contexts that they share",
        found.contexts.map((x, i) => context(x, found, i)),
      ),
  ];
}

export function sentences(title, found) {
  const lacking =
    isExported &&
    !found.quoted &&
    found.count > 0 &&
    "Sentences are in a page only if it is exported with `--sentences`.";
  const hasMore = !isExported && !here().more && found.sentences.length > 0 && found.count > found.sentences.length;
  const more = hasMore && make("button", { onclick: () => adjust({ more: "yes" }) }, "More sentences");
  const reason = found.note || lacking;
  return (
    (found.sentences.length > 0 || reason) &&
    section(title, found.sentences.map(quotation), reason && message(reason), more)
  );
}

function associations({ layer, forward, backward, shared }, [first, second]) {
  const strength = (cue, response, value) =>
    make(
      "p.context",
      {},
      make("span", {}, isolated(cue.label), " → ", isolated(response.label)),
      make("span.count", {}, value === null ? "not given" : String(Number(value.toPrecision(4)))),
    );
  const responses = shared.map((word) => ({ key: word, label: word }));
  return section(
    `Associations in ${layer}`,
    strength(first, second, forward),
    strength(second, first, backward),
    shared.length > 0 && [note("Both lead to"), chips(responses)],
  );
}

function scores({ layers, layer: fused, nodes }) {
  if (!layers.length) return note("No layer scores or links these two.");
  const largest = Math.max(...layers.map((row) => Math.abs(row.part ?? 0)));
  const part = (row) => {
    const style = { "--colour": layerColour(row.layer), "--share": Math.abs(row.part) / largest };
    return make("span.part", {}, make(row.part < 0 ? "i.bar.against" : "i.bar", { style }), signed(row.part));
  };
  const cells = (tag, ...contents) =>
    make(
      "tr",
      {},
      contents.slice(0, largest ? 4 : 3).map((x) => make(tag, {}, x)),
    );
  const row = (x) => {
    const name = make("span", { title: layerNamed.get(x.layer)?.meaning }, layerDot(x.layer), x.layer);
    return cells("td", name, x.score?.toFixed(2) ?? "–", String(x.rank ?? "–"), x.part !== null && part(x));
  };
  const rank = make("span", { title: `Among the neighbours of ${nodes[0].label}` }, "rank");
  const added = make("span", { title: "What the layer adds, in standard deviations" }, `part in ${fused}`);
  return make("table.scores", {}, cells("th", "layer", "score", rank, added), layers.map(row));
}

const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(1)}`;

function context({ word, counts, examples }, { nodes }, place) {
  const shares = counts.map((count, i) => make("span", {}, `${number(count)} with `, isolated(nodes[i].label)));
  const heading = [make("b", {}, isolated(word)), make("span.count", {}, shares[0], ", ", shares[1])];
  // In an example, the first word has the colour of its side, and the context has its own.
  const coloured = (x, side) => ({
    ...x,
    marks: x.marks.map(([start, stop, which]) => [start, stop, which ? 2 : side]),
  });
  if (!examples.length) return make("p.context", {}, heading);
  return make(
    "details",
    { open: place === 0 },
    make("summary.context", {}, heading),
    examples.map(coloured).map(quotation),
  );
}
