// Users' text reaches the page only as text nodes and properties, never as markup.

export const find = (selector) => document.querySelector(selector);

// make("p.note", { title }, "text", child, [more]). Falsy children are left out, the number 0 among them.
export function make(kind, properties = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const { style = {}, ...others } = properties;
  const element = Object.assign(document.createElement(tag), others);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function makeSvg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

// Keeps the order of a line that mixes right-to-left words with others.
export const isolated = (text) => make("bdi", {}, text);
export const shortened = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const section = (title, ...content) => make("section", {}, make("h3", {}, title), content);
export const note = (...text) => make("p.note", {}, text);
