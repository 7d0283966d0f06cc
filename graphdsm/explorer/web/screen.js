// What surrounds the drawing: the controls above it and the panel beside it.
import { adjust, here } from "address";
import { offerCypher } from "cypher";
import { fill, find, make } from "dom";
import { layerDot } from "parts";
import { layerNamed } from "source";

const [panel, slider, among] = [find("aside"), find("#rank"), find("#among input")];
let subject;

// `layers` are { available, chosen, several }, `ranks` are { n, deepest }, and `cypher` is the question that gives it.
export function setScreen({ title, layers, ranks, cypher, banner, hint = "" }) {
  document.title = `${title} · graphdsm`;
  setLayers(layers ?? { available: [] });
  find("#ranks").hidden = find("#among").hidden = !ranks;
  if (ranks) {
    slider.max = ranks.deepest;
    slider.value = find("output").value = ranks.n;
    among.checked = here().among !== "no";
  }
  offerCypher(cypher);
  fill(find("#banner"), banner);
  find("#hint").textContent = hint;
}

function setLayers({ available, chosen, several }) {
  const group = find("#layers");
  const focused = group.contains(document.activeElement) && document.activeElement.value;
  const choose = ({ target }) => {
    const names = [...group.querySelectorAll(":checked")].map((input) => input.value);
    if (names.length) adjust({ layers: names.join(",") });
    else target.checked = true;
  };
  const choice = (name) => {
    const type = several ? "checkbox" : "radio";
    const input = make("input", { type, name: "layer", value: name, checked: chosen.includes(name), onchange: choose });
    return make("label.layer", { title: layerNamed.get(name).meaning }, input, layerDot(name), name);
  };
  fill(group, available.map(choice));
  [...group.querySelectorAll("input")].find((input) => input.value === focused)?.focus();
}

// While the panel is about the same thing, it keeps its place.
export function setPanel(about, ...content) {
  const [hadFocus, scrolled] = [panel.contains(document.activeElement), panel.scrollTop];
  fill(panel, content);
  panel.scrollTop = about === subject ? scrolled : 0;
  subject = about;
  if (hadFocus && !panel.contains(document.activeElement)) panel.focus({ preventScroll: true });
}

// On a phone the panel lies below the drawing, out of sight.
export function revealPanel() {
  if (panel.offsetLeft === 0) panel.scrollIntoView({ behavior: "smooth" });
}

slider.addEventListener("input", () => adjust({ n: slider.value }));
among.addEventListener("change", () => adjust({ among: among.checked ? null : "no" }));
