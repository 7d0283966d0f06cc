// A search box with suggestions, for the mouse and the keyboard.
import { fill, make, number } from "dom";
import { nameOf, thumbnail } from "parts";
import { request } from "source";

let made = 0;

// `choose` gets a node's key, or else the text as typed. `extra` may add a last choice, as { content, act }.
export function finder(label, choose, extra = () => null) {
  const list = make("ul.suggestions", { id: `suggestions-${made++}`, role: "listbox", hidden: true });
  const input = make("input", { type: "search", role: "combobox", placeholder: label, ariaLabel: label, dir: "auto" });
  Object.assign(input, { autocomplete: "off", autocapitalize: "none", spellcheck: false, ariaAutoComplete: "list" });
  input.setAttribute("aria-controls", list.id);
  let [choices, active] = [[], -1];

  function show(found) {
    choices = found;
    const option = (choice, place) =>
      make("li", { id: `${list.id}-${place}`, role: "option", onclick: () => take(choice) }, choice.content);
    fill(list, choices.map(option));
    list.hidden = !choices.length;
    input.ariaExpanded = !list.hidden;
    activate(-1);
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((option, own) => (option.ariaSelected = own === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  function take(choice) {
    input.value = "";
    show([]);
    choice.act();
  }

  const suggestion = (node) => ({
    content: [
      thumbnail(node.picture),
      nameOf(node),
      node.frequency > 0 && make("span.count", {}, number(node.frequency)),
    ],
    act: () => choose(node.key),
  });

  input.addEventListener("input", async () => {
    const q = input.value.trim();
    const { nodes } = q ? await request("suggestions", { q }).catch(() => ({ nodes: [] })) : { nodes: [] };
    if (q === input.value.trim()) show([...nodes.map(suggestion), q && extra(q)].filter(Boolean));
  });
  input.addEventListener("keydown", (event) => {
    const [typed, step] = [input.value.trim(), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (event.isComposing) return;
    if (step && choices.length)
      activate(active < 0 && step < 0 ? choices.length - 1 : (active + step + choices.length) % choices.length);
    else if (event.key === "Enter" && typed) take(choices[active] ?? { act: () => choose(typed) });
    else if (event.key === "Escape" && !list.hidden) show([]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return make("div.finder", {}, input, list);
}
