import { query } from "../lib/api.js";
import { div, fill, h, span } from "../lib/dom.js";
import { counted, moment, number, signed } from "../lib/format.js";
import { address } from "../lib/router.js";
import { may } from "../lib/session.js";
import { lineChart } from "../ui/chart.js";
import { select } from "../ui/fields.js";
import { empty, region, reported } from "../ui/states.js";
import { badge, button, card, link, pageHeader, stat } from "../ui/widgets.js";
import { circulationFields, circulationTable } from "./jobs/census.js";
import { isActive, watch } from "./jobs/progress.js";

/** @typedef {{id: string, status: string, finishedAt: string, census: import("./jobs/census.js").Census}} CensusJob */

const chartedCensuses = 60;
const chartedPrototypes = 25;

/** @param {AbortSignal} signal */
async function health(signal) {
  const ready = (await fetch("/readyz", { signal })).ok;
  const { catalogStatus: status, prototypes } = await query("{ catalogStatus { source revision problem warnings } prototypes(first: 1) { totalCount } }", {}, signal);
  const verdict = status.problem ? badge("Load error", "dot bad") : status.warnings.length ? badge(counted(status.warnings.length, "warning"), "dot warn") : badge("Loaded", "dot good");
  return [
    div("row", "Database", ready ? badge("Healthy", "dot good") : badge("Not answering", "dot bad")),
    div("row", link(address(["catalog"]), "Catalog"), verdict,
      span("muted", `${counted(prototypes.totalCount, "prototype")}, ${status.source === "FILES" ? "from files" : `revision ${status.revision}`}`)),
  ];
}

/**
 * @param {CensusJob[]} jobs The finished ones, oldest first.
 * @param {{id: string, name: string}[]} declared
 * @param {import("./jobs/census.js").Total[]} top
 */
function economy(jobs, declared, top) {
  const latest = jobs[jobs.length - 1];
  /** @type {(read: (census: CensusJob["census"]) => string | number | undefined) => import("../ui/chart.js").Point[]} */
  const series = (read) => jobs.flatMap(({ finishedAt, census }) => {
    const value = read(census);
    return value === undefined ? [] : [{ time: Date.parse(finishedAt), value: BigInt(value) }];
  });
  const players = { name: "Players", points: series((census) => census.players) };
  const items = { name: "Items", points: series((census) => census.quantity) };
  const currencies = [...new Set([...declared.map(({ id }) => id), ...latest.census.currencies.map(({ currency }) => currency)])].map((currency) => ({
    name: declared.find(({ id }) => id === currency)?.name ?? currency,
    points: series((census) => census.currencies.find((total) => total.currency === currency)?.amount ?? 0),
  }));

  const itemChart = div("");
  const chosen = select([["", "All items"], ...top.map(({ prototype }) => /** @type {[string, string]} */ ([prototype.id, prototype.name]))], "", { "aria-label": "Item to chart", onchange: drawItems });
  function drawItems() {
    const points = chosen.value ? series((census) => census.prototypes.find(({ prototype }) => prototype.id === chosen.value)?.quantity) : items.points;
    fill(itemChart, lineChart("Items in circulation", points));
  }
  drawItems();

  return [
    div("stats", [players, items, ...currencies].map(({ name, points }) => {
      const [now, before] = points.map(({ value }) => value).reverse();
      return stat(name, number(now), h("small", {}, before === undefined ? "First census" : now === before ? "No change" : `${signed(now - before)} since the last`));
    })),
    div("tiles",
      currencies.map(({ name, points }) => card(`${name} in circulation`, lineChart(`${name} in circulation`, points))),
      card([h("h2", { class: "grow" }, "Items in circulation"), chosen], itemChart), card("Players", lineChart("Players over time", players.points))),
    card([h("h2", { class: "grow" }, "Most held"), link(address(["jobs", latest.id]), `Census of ${moment(latest.finishedAt)}`)], circulationTable(top.slice(0, 10))),
  ];
}

/** @param {import("../lib/router.js").Route} route */
export function overviewView({ signal }) {
  let counting = false;
  const census = region(async () => {
    const { jobs, catalog } = await query(`{
      catalog { currencies { id name } }
      jobs(kind: CENSUS, first: ${chartedCensuses}) { nodes { id status finishedAt census {
        players quantity currencies { currency amount } prototypes(first: ${chartedPrototypes}) { quantity prototype { id } }
      } } }
    }`, {}, signal);
    /** @type {CensusJob[]} */
    const all = jobs.nodes;
    const [running, done] = [all.find(isActive), all.filter((job) => job.census).reverse()];
    counting = Boolean(running);
    const progress = running && div("card padded row", span("spinner"), "A census is under way.", link(address(["jobs", running.id]), "Watch it"));
    if (!done.length) return progress || card("", empty("No census yet", "A census counts the currency and items that all players hold. Each one adds a point to the charts here."));
    const { job } = await query(`query ($id: ID!) { job(id: $id) { census { prototypes(first: ${chartedPrototypes}) { ${circulationFields} } } } }`, { id: done[done.length - 1].id }, signal);
    return [progress, ...economy(done, catalog.currencies, job.census.prototypes)];
  });
  watch(() => counting, census.reload, signal);
  const takeCensus = reported(() => query("mutation { startCensusJob { id } }").then(census.reload));
  return div("stack",
    pageHeader({ title: "Overview", about: "The server's health, and the economy at each census." },
      may("runJobs") && button("Take a census", takeCensus, { icon: "play", kind: "primary" })),
    region(() => health(signal), "card padded health").element, census.element);
}
