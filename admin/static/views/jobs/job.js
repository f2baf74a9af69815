import { query } from "../../lib/api.js";
import { div, fill, h } from "../../lib/dom.js";
import { downloadCsv } from "../../lib/files.js";
import { capitalized, moment, number } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { openDialog } from "../../ui/dialog.js";
import { empty, pageInfo, pageOf, paged, region, reported } from "../../ui/states.js";
import { button, card, link, meter, notice, pageHeader, stat, table } from "../../ui/widgets.js";
import { circulationFields, circulationTable } from "./census.js";
import { fractionDone, isActive, jobFields, statusBadge, watch } from "./progress.js";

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

/** @type {<T, Cursor>(load: (cursor?: Cursor) => Promise<{rows: T[], next: Cursor | false}>) => Promise<T[]>} */
async function everyPage(load) {
  const pages = [await load()];
  for (let { next } = pages[0]; next; next = pages[pages.length - 1].next) pages.push(await load(next));
  return pages.flatMap(({ rows }) => rows);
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

/** @param {Job} job */
function resultsCard(job) {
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

/** @param {import("../../lib/router.js").Route} route */
export function jobView({ parts: [, id], signal }) {
  const parent = /** @type {[string, string]} */ (["Jobs", address(["jobs"])]);
  const heading = div("", pageHeader({ title: "Job", parent }));
  let status = "";
  const cancel = () => openDialog({
    title: "Stop this job?", action: "Stop job", danger: true, body: [h("p", {}, "What it has done so far stays done.")],
    async submit() {
      await query("mutation ($id: ID!) { cancelJob(id: $id) { id } }", { id });
      await view.reload();
      return "Asked the job to stop";
    },
  });
  const view = region(async () => {
    const { job } = await query(`query ($id: ID!) { job(id: $id) { ${jobFields} changed problem finishedAt census { currencies { currency amount } } } }`, { id }, signal);
    if (!job) return empty("There is no such job");
    const about = `Started ${moment(job.createdAt)} by ${job.actor}${job.finishedAt ? ` · ended ${moment(job.finishedAt)}` : ""}`;
    fill(heading, pageHeader({ title: capitalized(job.description), parent, about },
      statusBadge(job), isActive(job) && may("runJobs") && button("Cancel job", cancel, { kind: "danger" })));
    status = job.status;
    return [
      job.problem && notice("bad", job.problem),
      div("stats", stat("Reached", `${number(job.processed)} of ${number(job.total)}`, meter(fractionDone(job), 1, "Progress")),
        job.kind !== "CENSUS" && [stat(job.kind === "HOLDERS" ? "Found" : "Changed", number(job.changed)), stat("Failed", number(job.failed))],
        job.census?.currencies.map((/** @type {{currency: string, amount: string}} */ total) => stat(capitalized(total.currency), number(BigInt(total.amount))))),
      !isActive(job) && resultsCard(job),
    ];
  });
  watch(() => isActive({ status }), view.reload, signal);
  return div("stack", heading, view.element);
}
