// Shows the view that the address names, whenever that changes.
import { go, here, linkTo, withoutEdge, wordLink } from "address";
import { fill, find, make } from "dom";
import { clearDrawing } from "drawing";
import { finder } from "finder";
import { chips, message } from "parts";
import { setPanel, setScreen } from "screen";
import { ask, isExported, moveOn, network } from "source";
import { views } from "views";

let lastWord;

async function show() {
  const address = here();
  const name = network.views.includes(address.view) ? address.view : network.views[0];
  moveOn();
  document.body.ariaBusy = true;
  showTabs(name, address);
  try {
    await views.get(name).show({ ...address, view: name });
    lastWord = address.w ? address : lastWord;
  } catch (error) {
    await showProblem(error, address);
  }
  document.body.ariaBusy = false;
}

// A tab leads to the same word in another view.
function showTabs(current, address) {
  const { w, lang } = address.w ? address : (lastWord ?? {});
  const tab = (name) => {
    const href = linkTo({ view: name, ...(views.get(name).needsWord && { w, lang }) });
    const isCurrent = views.get(name).tab === (views.get(current).tab ?? views.get(current).under);
    return make("a", { href, ariaCurrent: isCurrent ? "page" : null }, views.get(name).tab);
  };
  const [nav, tabs] = [find("nav"), isExported ? [] : network.views.filter((name) => views.get(name).tab)];
  const focused = [...nav.children].indexOf(document.activeElement);
  fill(nav, tabs.map(tab)).children[focused]?.focus();
}

async function showProblem(error, address) {
  const q = address.with ?? address.w;
  const { nodes } = q ? await ask("suggestions", { q }).catch(() => ({ nodes: [] })) : { nodes: [] };
  const search = q && network.views.includes("search") && searchLink(q);
  setScreen({ title: "Nothing to show" });
  setPanel(null);
  const instead = search && make("a.button", { href: search }, "Search the pictures for it");
  clearDrawing(
    make(
      "div.empty",
      { role: "alert" },
      message(nodes.length ? error.message.replace(/ Did you mean .*/s, " Did you mean:") : error.message),
      chips(nodes),
      instead,
    ),
  );
}

const searchLink = (q) => linkTo({ view: "search", q });
const searchChoice = (q) =>
  network.views.includes("search") && { content: `Pictures of “${q}”`, act: () => go(searchLink(q)) };

function chooseWord(w) {
  const { view, a, b } = here();
  go(["senses", "compare"].includes(view) ? linkTo({ view, a, b, w }) : wordLink(w));
}

fill(find("#finder"), finder("Find a word", chooseWord, searchChoice));
addEventListener("keydown", (event) => {
  if (event.defaultPrevented || find("dialog").open) return;
  if (event.key === "Escape" && here().from) go(withoutEdge());
  if (event.key === "/" && !event.target.matches("input[type=search]")) {
    event.preventDefault();
    find("#finder input").focus();
  }
});
addEventListener("hashchange", show);
show();
