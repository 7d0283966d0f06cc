// The dialog with the Cypher for what is on the screen.
import { fill, find, make } from "dom";
import { message } from "parts";
import { request } from "source";

const [button, dialog] = [find("#cypher"), find("dialog")];
let question;

export function offerCypher(given) {
  question = given;
  button.hidden = !given;
}

function statement({ title, text, link }) {
  const code = make("pre", { tabIndex: 0 }, text);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(code);
    // A notebook's frame may not use the clipboard.
    target.textContent =
      (await navigator.clipboard?.writeText(text).then(
        () => "Copied",
        () => null,
      )) ?? "Press Ctrl+C";
  };
  const open =
    link && make("a.button.main", { href: link, target: "_blank", rel: "noopener" }, "Open in Neo4j Browser");
  return make(
    "section",
    {},
    make("h3", {}, title),
    code,
    make("p.actions", {}, make("button", { onclick: copy }, "Copy"), open),
  );
}

button.addEventListener("click", async () => {
  // The server may have been started since the last time.
  const asked = request("cypher", { ...question, at: Date.now() });
  const { statements = [], cure } = await asked.catch((error) => ({ cure: error.message }));
  const close = make("button.close", { ariaLabel: "Close", onclick: () => dialog.close() }, "×");
  fill(dialog, make("div", {}, close, make("h2", {}, "Cypher"), cure && message(cure), statements.map(statement)));
  dialog.showModal();
});
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
