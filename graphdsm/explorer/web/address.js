// The address says all that is on the screen, as in #word?w=dog&layers=latent,visual. So links and Back just work.

export function here() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

export function linkTo({ view, ...parameters }) {
  const query = String(new URLSearchParams(given(parameters))).replaceAll("%2C", ",");
  return query ? `#${view}?${query}` : `#${view}`;
}

export const given = (parameters) => Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");

// A walk from word to word keeps the layers and ranks that were chosen.
export function wordLink(key) {
  const { view, layers, n, among } = here();
  return linkTo({ view: "word", w: key, layers, n: view === "word" ? n : null, among });
}

export const edgeLink = (from, to) => linkTo({ ...here(), from, to, more: null });
export const withoutEdge = () => edgeLink(null, null);

// The edge whose evidence is open, if any, as the server is asked about it.
export const chosenEdge = ({ from, to }) => from && { w: from, with: to };

export function go(link) {
  location.hash = link;
}

// Change a setting without adding a step for the back button.
export function adjust(changes) {
  history.replaceState(null, "", location.href.split("#")[0] + linkTo({ ...here(), ...changes }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

// In a notebook's frame, a plain link to "#…" would load the notebook itself.
addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
});
