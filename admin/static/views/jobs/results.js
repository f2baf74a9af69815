import { query } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { downloadCsv } from "../../lib/files.js";
import { capitalized, number } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { everyPage, pageInfo, pageOf, paged } from "../../ui/paging.js";
import { empty, region, reported } from "../../ui/states.js";
import { button, card, link, table } from "../../ui/widgets.js";
import { circulationFields, circulationTable } from "./census.js";

/** @import { Job } from "./progress.js" */
/** @typedef {{playerId: string, container: string, code: string | null, message: string | null, quantity: string | null}} Result */

/** @type {(id: string, first: number, after?: string) => Promise<{rows: Result[], next: string | false}>} */
const results = async (id, first, after) => pageOf((await query(`query ($id: ID!, $first: Int, $after: String) {
  job(id: $id) { results(first: $first, after: $after) { nodes { playerId container code message quantity } ${pageInfo} } }
}`, { id, first, after })).job.results);

/** @type {(id: string, first: number, offset?: number) => Promise<{rows: import("./census.js").Total[], next: number | false}>} */
async function totals(id, first, offset = 0) {
  const { census } = (await query(`query ($id: ID!, $first: Int, $offset: Int) {
    job(id: $id) { census { prototypeCount prototypes(first: $first, offset: $offset) { ${circulationFields} } } }
  }`, { id, first, offset })).job;
  return { rows: census?.prototypes ?? [], next: offset + first < census?.prototypeCount && offset + first };
}

/** @param {Job} job */
async function csvRows({ id, kind }) {
  if (kind === "CENSUS") {
    const all = await everyPage((/** @type {number | undefined} */ offset) => totals(id, 500, offset));
    return [["prototypeId", "name", "quantity", "stacks", "holders"], ...all.map((t) => [t.prototype.id, t.prototype.name, BigInt(t.quantity), t.stacks, t.holders])];
  }
  const all = await everyPage((/** @type {string | undefined} */ after) => results(id, 1000, after));
  return kind === "HOLDERS"
    ? [["playerId", "container", "quantity"], ...all.map((r) => [r.playerId, r.container, r.quantity === null ? null : BigInt(r.quantity)])]
    : [["playerId", "container", "code", "message"], ...all.map((r) => [r.playerId, r.container, r.code, r.message])];
}

/**
 * What a job found, or whom it could not serve, on screen and as CSV.
 * @param {Job} job
 */
export function resultsCard(job) {
  const { id, kind } = job;
  const list = region(() => kind === "CENSUS"
    ? paged((/** @type {number | undefined} */ offset) => totals(id, 50, offset), circulationTable, empty("Nothing was counted"))
    : paged((/** @type {string | undefined} */ after) => results(id, 50, after), (rows) => table([
      ["Player", (row) => link(address(["players", row.playerId], { container: row.container }), row.playerId)],
      ["Container", (row) => row.container],
      kind === "HOLDERS" ? ["Quantity", (row) => row.message ?? number(BigInt(row.quantity ?? 0)), "end"] : ["Why", (row) => capitalized(row.message ?? "")],
    ], rows), empty(kind === "HOLDERS" ? "No holder was found" : "No player was refused")), "");
  const save = reported(async () => downloadCsv(`${kind.toLowerCase()}-${id}.csv`, await csvRows(job)));
  const title = kind === "CENSUS" ? "In circulation" : kind === "HOLDERS" ? "Holders" : "Refusals";
  return card([h("h2", { class: "grow" }, title), button("Download CSV", save, { icon: "download" })], list.element);
}
