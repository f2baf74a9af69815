import { query } from "../../lib/api.js";
import { div, h, span } from "../../lib/dom.js";
import { moment, number } from "../../lib/format.js";
import { address, remember } from "../../lib/router.js";
import { wholeNumber } from "../../ui/fields.js";
import { paged } from "../../ui/paging.js";
import { empty, region } from "../../ui/states.js";
import { badge, button, card, link, table } from "../../ui/widgets.js";
import { differenceFields, differenceView } from "./difference.js";
import { rollBack } from "./publish.js";

const pageSize = 20;

/** @type {import("./catalog.js").CatalogPane} */
export function versionsPane({ revision, editable }, { params, signal }) {
  if (!revision) return card("", empty("Nothing has been published", "Each edit or upload becomes a revision."));
  /** @type {(name: string, fallback: number) => HTMLInputElement} */
  const end = (name, fallback) => wholeNumber({ class: "short", min: 0, max: revision, value: params.get(name) ?? fallback, "aria-label": `Compare ${name} revision`, onchange() {
    remember({ from: from.value, to: to.value });
    comparison.reload();
  } });
  const [from, to] = [end("from", revision - 1), end("to", revision)];
  const comparison = region(async () => differenceView((await query(
    `query ($from: Int!, $to: Int) { catalogDifference(from: $from, to: $to) { ${differenceFields} } }`,
    { from: from.valueAsNumber || 0, to: to.valueAsNumber }, signal)).catalogDifference), "padded");

  const list = region(() => paged(
    async (before) => {
      /** @type {{rows: {number: number, publishedAt: string, actor: string, fromFiles: boolean, note: string, prototypeCount: number}[]}} */
      const { rows } = await query(`query ($before: Int) { rows: catalogRevisions(first: ${pageSize}, before: $before) { number publishedAt actor fromFiles note prototypeCount } }`, { before }, signal);
      return { rows, next: rows.length === pageSize && rows[pageSize - 1].number > 1 && rows[pageSize - 1].number };
    },
    (rows) => table([
      ["Revision", (row) => link(address(["catalog", "versions"], { from: row.number - 1, to: row.number }), `Revision ${row.number}`), "unbroken"],
      ["Note", (row) => row.note], ["Published", (row) => span("muted", `${moment(row.publishedAt)} ${row.fromFiles ? "from a server's files" : `by ${row.actor}`}`), "wide"],
      ["Prototypes", (row) => number(row.prototypeCount), "end wide"],
      ["", (row) => (row.number === revision ? badge("In force", "good") : editable && button("Roll back", () => rollBack(row.number), { icon: "undo", kind: "small" })), "end"],
    ], rows), null), "card");
  return div("stack", card([h("h2", { class: "grow" }, "Compare"), div("row muted", "from", from, "to", to)], comparison.element), list.element);
}
