import { div, fill, h } from "../../lib/dom.js";
import { moment, namesOf, number, signed } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { lineChart } from "../../ui/chart.js";
import { select } from "../../ui/fields.js";
import { card, link, stat } from "../../ui/widgets.js";
import { circulationTable } from "../jobs/census.js";

/** @typedef {{id: string, status: string, finishedAt: string, census: import("../jobs/census.js").Census}} CensusJob */

/**
 * The latest census in figures, and all of them in charts.
 * @param {CensusJob[]} jobs The finished ones, oldest first.
 * @param {{id: string, name: string}[]} declared
 * @param {import("../jobs/census.js").Total[]} top
 */
export function economy(jobs, declared, top) {
  const latest = jobs[jobs.length - 1];
  /** @type {(read: (census: CensusJob["census"]) => string | number | undefined) => import("../../ui/chart.js").Point[]} */
  const series = (read) => jobs.flatMap(({ finishedAt, census }) => {
    const value = read(census);
    return value === undefined ? [] : [{ time: Date.parse(finishedAt), value: BigInt(value) }];
  });
  const players = { name: "Players", points: series((census) => census.players) };
  const items = { name: "Items", points: series((census) => census.quantity) };
  const currencyName = namesOf(declared);
  const currencies = [...new Set([...declared.map(({ id }) => id), ...latest.census.currencies.map(({ currency }) => currency)])].map((currency) => ({
    name: currencyName(currency),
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
