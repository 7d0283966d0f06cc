// The pictures that fit a text, in any of an aligned network's languages.
import { go, linkTo, wordLink } from "address";
import { make, note } from "dom";
import { clearDrawing } from "drawing";
import { message, thumbnail } from "parts";
import { setPanel, setScreen } from "screen";
import { ask, network } from "source";

export const tab = "Search";

export async function show({ q = "", lang = network.lang }) {
  const failed = (error) => ({ hits: [], notes: [error.message] });
  const { hits, notes } = q ? await ask("search", { q, lang }).catch(failed) : { hits: [], notes: [] };
  const submit = () => go(linkTo({ view: "search", q: input.value.trim(), lang: languages.value }));
  const onkeydown = (event) => event.key === "Enter" && !event.isComposing && submit();
  const input = make("input", {
    type: "search",
    value: q,
    placeholder: "Describe a picture",
    ariaLabel: "Describe a picture",
    dir: "auto",
    onkeydown,
  });
  const options = network.languages.map((code) => make("option", { selected: code === lang }, code));
  const languages = make("select", { ariaLabel: "Language of the text" }, options);
  const hit = ({ key, label, picture, caption, score }) =>
    make(
      "a",
      { href: wordLink(key), title: label },
      make(
        "figure",
        {},
        thumbnail(picture),
        make("figcaption", { dir: "auto" }, caption || label, make("span.count", {}, score.toFixed(2))),
      ),
    );
  setScreen({ title: q || "Search", cypher: hits.length > 0 && { nodes: JSON.stringify(hits.map((x) => x.key)) } });
  setPanel(null);
  clearDrawing(
    make(
      "div.results",
      {},
      make("p.query", {}, input, options.length > 0 && languages, make("button.main", { onclick: submit }, "Search")),
      !q && note("A word or a whole sentence finds the pictures that fit it."),
      notes.map(message),
      make("div.gallery", {}, hits.map(hit)),
    ),
  );
  if (!q || document.activeElement === document.body) input.focus();
}
