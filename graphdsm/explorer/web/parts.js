// Small pieces that several views show.
import { wordLink } from "address";
import { isolated, make, note, section, shortened } from "dom";
import { layerNamed, pictureAddress, soundAddress } from "source";

export const layerColour = (name) => layerNamed.get(name)?.colour ?? "gray";
export const dot = (colour) => make("i.dot", { style: { "--colour": colour } });
export const layerDot = (name) => dot(layerColour(name));
export const nameOf = (node) => [isolated(shortened(node.label, 120)), node.lang && make("small.lang", {}, node.lang)];
export const labelsOf = (nodes) => nodes.map((node) => node.label).join(", ");
export const wordChip = (node) => make("a.chip", { href: wordLink(node.key) }, nameOf(node));
export const chips = (nodes) => make("p.chips", {}, nodes.map(wordChip));

// A graph's edges arrive as rows, with places in the list of nodes for their ends.
export function edgesOf({ nodes, edges }) {
  return edges.map(([a, b, layer, weight, rank]) => ({ from: nodes[a].key, to: nodes[b].key, layer, weight, rank }));
}

export function drawnEdge(edge, role) {
  const width = role === "faint" ? 1 : 1.2 + 3.6 / Math.sqrt(edge.rank);
  return {
    ...edge,
    role,
    width,
    colour: layerColour(edge.layer),
    title: `${edge.layer}, rank ${edge.rank}. Click to see why.`,
  };
}

// The best few edges out of each node, with one edge for two nodes. More would hide the others.
export function strongestEdges(edges, most) {
  const best = [...Map.groupBy(edges, (edge) => edge.from).values()].flatMap((own) => byRank(own).slice(0, most));
  return parallels(byRank(best)).map(([first]) => first);
}

// The edges in groups that join the same two nodes, either way round.
export const parallels = (edges) => [...Map.groupBy(edges, ({ from, to }) => JSON.stringify([from, to].sort())).values()];

export const byRank = (edges) => edges.toSorted((a, b) => a.rank - b.rank);

export function thumbnail(name, alt = "") {
  const src = pictureAddress(name);
  return src && make("img", { src, alt, draggable: false });
}

// Marks count characters as Python does, which is by code point.
export function quotation({ text, marks, source, columns }) {
  const [characters, pieces] = [[...text], []];
  let done = 0;
  for (const [start, stop, which] of marks) {
    pieces.push(
      characters.slice(done, start).join(""),
      make(`mark.word${which}`, {}, characters.slice(start, stop).join("")),
    );
    done = stop;
  }
  const details = Object.values(columns)
    .filter((value) => value.length <= 30 && !source.includes(value))
    .slice(0, 3);
  const cited = make("cite", {}, [source, ...details].join(" · "));
  return make("blockquote", {}, make("p", { dir: "auto" }, pieces, characters.slice(done).join("")), cited);
}

export function gallery(title, pictures, caption = () => null) {
  const figure = (picture) => {
    const image = thumbnail(picture.name, picture.name);
    return image && make("figure", { title: picture.name }, image, make("figcaption", {}, caption(picture)));
  };
  const figures = pictures.map(figure).filter(Boolean);
  return figures.length > 0 && section(title, make("div.gallery", {}, figures));
}

const speaker = new Audio();

// A button that plays a sound or stops it. One plays at a time.
export function player(name, ...caption) {
  const button = make("button.player", { type: "button", title: name, ariaPressed: "false" }, make("i"), caption);
  button.onclick = async () => {
    const wasPlaying = button.ariaPressed === "true";
    speaker.onended?.();
    speaker.pause();
    if (wasPlaying) return;
    button.ariaPressed = "true";
    speaker.onended = () => (button.ariaPressed = "false");
    speaker.src = soundAddress(name) ?? "data:,";
    await speaker.play().catch((error) => {
      if (error.name === "AbortError") return;
      Object.assign(button, { ariaPressed: "false", disabled: true, title: `No excerpt of ${name} is kept here.` });
    });
  };
  return button;
}

export function playlist(title, sounds, caption = () => null) {
  const row = (sound) =>
    player(sound.name, isolated(sound.name.split("/").pop()), make("span.count", {}, caption(sound)));
  return sounds.length > 0 && section(title, make("div.playlist", {}, sounds.map(row)));
}

// The server's messages put commands between backticks.
export const message = (text) => note(text.split("`").map((piece, i) => (i % 2 ? make("code", {}, piece) : piece)));

// Colours that differ in hue alone, for groups that have none of their own.
export const hue = (turns) => `oklch(0.62 0.13 ${Math.round(360 * turns)})`;
