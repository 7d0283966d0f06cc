// Where answers come from: the server, or the exported page itself.
import { given } from "address";
import { embedded } from "embedded";

const MOST_KEPT = 300;
const kept = new Map();
let turn = 0;

export const isExported = embedded !== null;

export function request(route, question = {}) {
  if (embedded) return Promise.resolve().then(() => embedded[route](question));
  const address = `api/${route}?${new URLSearchParams(given(question))}`;
  if (!kept.has(address)) {
    if (kept.size >= MOST_KEPT) kept.delete(kept.keys().next().value);
    kept.set(address, fetchAnswer(address));
    kept.get(address).catch(() => kept.delete(address));
  }
  return kept.get(address);
}

async function fetchAnswer(address) {
  const response = await fetch(address).catch(() => {
    throw new Error("The explorer's server has stopped. Start it again with `graphdsm explore NET`.");
  });
  const answer = await response.json().catch(() => ({ error: "The server failed. Its terminal says why." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// A view's request. If the user has moved on meanwhile, it never returns, and so the view draws nothing stale.
export function ask(route, question) {
  const own = turn;
  return request(route, question).finally(() => own === turn || new Promise(() => {}));
}

export function moveOn() {
  turn += 1;
}

export const network = await request("network");
export const layerNamed = new Map(network.layers.map((layer) => [layer.name, layer]));

export function pictureAddress(name) {
  if (!name || !network.has_thumbnails) return null;
  return embedded ? embedded.picture(name) : `picture?${new URLSearchParams({ name })}`;
}

export const soundAddress = (name) => (embedded ? embedded.sound(name) : `sound?${new URLSearchParams({ name })}`);
