import { query } from "../../lib/api.js";
import { div, h } from "../../lib/dom.js";
import { downloadCsv } from "../../lib/files.js";
import { address } from "../../lib/router.js";
import { everyPage, pageInfo, pageOf, paged } from "../../ui/paging.js";
import { empty, region, reported } from "../../ui/states.js";
import { button, card, link } from "../../ui/widgets.js";

/** @type {(id: string, first: number) => (after?: string) => Promise<{rows: string[], next: string | false}>} */
const pages = (id, first) => async (after) => pageOf((await query(`query ($id: ID!, $first: Int, $after: String) {
  job(id: $id) { changedPlayers(first: $first, after: $after) { nodes ${pageInfo} } }
}`, { id, first, after })).job.changedPlayers);

/**
 * Whom a job changed, on screen and as CSV.
 * @param {import("./progress.js").Job} job
 */
export function changedCard({ id }) {
  /** @param {string[]} players */
  const draw = (players) => div("row padded", players.map((player) => link(address(["players", player]), player)));
  const list = region(() => paged(pages(id, 50), draw, empty("No player was changed")), "");
  const save = reported(async () => {
    const players = await everyPage(pages(id, 1000));
    downloadCsv(`changed-${id}.csv`, [["playerId"], ...players.map((player) => [player])]);
  });
  const heading = h("h2", { class: "grow" }, "Changed players");
  return card([heading, button("Download list", save, { icon: "download" })], list.element);
}
