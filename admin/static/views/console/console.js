import { parseJson } from "/playground/static/json.js";
import { dataOf, isMutation, query, send } from "../../lib/api.js";
import { div, fill, h, span } from "../../lib/dom.js";
import { counted } from "../../lib/format.js";
import { remember } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { newWrite, recorded } from "../../lib/unsettled.js";
import { field, select } from "../../ui/fields.js";
import { settleFirst } from "../../ui/settle.js";
import { empty, loading, messageOf, region } from "../../ui/states.js";
import { badge, button, card, json, notice, pageHeader } from "../../ui/widgets.js";
import { examples } from "./examples.js";

/** @param {{collection: string, command: unknown, bytesFetched: number}[]} steps */
function explanation(steps) {
  const bytes = steps.reduce((sum, step) => sum + step.bytesFetched, 0);
  return card([h("h2", { class: "grow" }, "What MongoDB was asked"), badge(`${counted(bytes, "byte")} fetched`, "good")],
    steps.length
      ? steps.map((step) => div("step", div("row spread", h("code", {}, step.collection), span("muted", counted(step.bytesFetched, "byte"))), json(step.command)))
      : empty("Nothing", "This was answered from memory."));
}

/** @param {string} text */
function variablesOf(text) {
  try {
    return parseJson(text.trim() || "{}");
  } catch (error) {
    throw new Error("The variables are not valid JSON.", { cause: error });
  }
}

/** @type {(starters: Record<string, string>, params: URLSearchParams) => HTMLElement} */
function workbench(starters, params) {
  const example = select(Object.keys(starters).map((title) => [title, title]), params.get("example"), { "aria-label": "Example", class: "grow", onchange() {
    editor.value = starters[example.value];
    remember({ example: example.value });
  } });
  const editor = h("textarea", { class: "code", rows: 16, spellcheck: "false", wrap: "off" }, starters[example.value]);
  const variables = h("textarea", { class: "code", rows: 3, spellcheck: "false", placeholder: "{}" });
  const output = div("stack output", card("", empty("Nothing has run yet", "Choose an example or write a query, then press Run.")));
  let running = false;

  async function showAnswer() {
    const started = performance.now();
    const request = { query: editor.value, variables: variablesOf(variables.value) };
    const { extensions, ...answer } = await send({ ...request, extensions: { explain: may("explain") } });
    const took = span("muted", `${Math.round(performance.now() - started)} ms`);
    fill(output, answer.errors?.map((error) => notice("bad", error.message)),
      card([h("h2", { class: "grow" }, "Answer"), took], json(answer)),
      extensions && "explain" in extensions && explanation(extensions.explain ?? []));
    return answer;
  }

  /** Each field is a change of its own, and one whose outcome is unknown leaves the write unsettled. */
  const mutate = () => recorded(newWrite("A mutation in the console"), async () => {
    const { errors } = await showAnswer();
    dataOf({ errors: errors?.filter((error) => error.extensions?.code === "UNAVAILABLE") });
  });

  async function run() {
    const writes = isMutation(editor.value);
    if (running || (writes && settleFirst())) return;
    running = true;
    const waiting = card("", loading());
    fill(output, waiting);
    try {
      await (writes ? mutate() : showAnswer());
    } catch (error) {
      // If an answer came, it is on show with its errors, and has taken this card's place.
      waiting.replaceWith(notice("bad", messageOf(error)));
    }
    running = false;
  }

  const form = card([example, button("Run", run, { icon: "play", kind: "primary" })],
    div("padded stack", field("Query", editor, "Ctrl+Enter or ⌘+Enter runs it. Mutations change real data."), field("Variables", variables)));
  form.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
  return div("workbench", form, output);
}

/** @param {import("../../lib/router.js").Route} route */
export const consoleView = ({ params, signal }) => div("stack",
  pageHeader({ title: "Console", about: may("explain") ? "Run a query, and see what it became in MongoDB." : "Run a query with your own role." },
    h("a", { class: "button", href: "/playground" }, "Open the playground")),
  region(async () => {
    const { players, prototypes, catalog } = await query("{ players(first: 1) { nodes { id } } prototypes(first: 1) { nodes { id } } catalog { containers { id } } }", {}, signal);
    return workbench(examples(players.nodes[0]?.id ?? "player0", catalog.containers[0]?.id ?? "bag", prototypes.nodes[0]?.id ?? "potion"), params);
  }).element);
