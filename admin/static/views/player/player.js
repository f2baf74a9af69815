import { query } from "../../lib/api.js";
import { div, fill, h, span } from "../../lib/dom.js";
import { capitalized, namesOf, number } from "../../lib/format.js";
import { follow } from "../../lib/live.js";
import { address, redraw } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { coalesced } from "../../lib/timing.js";
import { empty, region } from "../../ui/states.js";
import { button, iconButton, link, meter, notice, pageHeader, stat, tabs } from "../../ui/widgets.js";
import { adjustBalance, grant, moveBalance } from "./actions.js";
import { historyPane } from "./history.js";
import { itemsPane } from "./items.js";
import { profileActions, profileSummary } from "./profile.js";
import { trailPane } from "./trail.js";

/** @import { Route } from "../../lib/router.js" */

/**
 * @typedef {object} Place The inventory on screen.
 * @property {{playerId: string, container: string}} ref
 * @property {boolean} isFormer Whether its container has left the catalog, and so takes nothing new.
 * @property {string[]} containers Those that the catalog declares, and the mailbox.
 * @property {string[]} currencies Those that the catalog declares.
 * @property {string[]} categories
 * @property {import("./words.js").Names} names
 * @property {number} freeSlots
 * @property {() => void} changed Has everything on the page fetched again.
 * @property {AbortSignal} signal
 */

/** @typedef {{element: HTMLElement, reload: () => void}} Pane */

/** @typedef {{currency: string, amount: number}} Balance */

const formerNotice = "This container has left the catalog. What it holds can be moved or removed, and nothing added.";

/** @type {(place: Place, balance: Balance) => HTMLElement} */
function balanceStat(place, balance) {
  const name = place.names.currency(balance.currency);
  const isDeclared = place.currencies.includes(balance.currency);
  const isHeld = balance.amount > 0;
  const controls = may("changeInventory") && div("controls",
    place.isFormer && isHeld && iconButton(`Move ${name}`, "move", () => moveBalance(place, balance, name)),
    (!place.isFormer || isHeld) && iconButton(`Adjust ${name}`, "edit", () => adjustBalance(place, balance, name)));
  return stat(name, number(balance.amount), !isDeclared && h("small", {}, "No longer in the catalog"), controls);
}

/** @param {Route} route */
export const playerView = (route) => region(() => drawPlayer(route)).element;

/** @param {Route} route */
async function drawPlayer(route) {
  const { parts: [, playerId, tab = "items"], params, signal } = route;
  const { player, catalog, shops } = await query(`query ($playerId: ID!) {
    player(id: $playerId) { id createdAt attributes formerContainers }
    catalog { containers { id } categories currencies { id name } slots { id name } }
    shops(first: 200) { id name }
  }`, { playerId }, signal);
  const heading = { title: playerId, section: "players" };
  if (!player) return [pageHeader(heading), empty("There is no such player", "They may have been erased.", link(address(["players"]), "All players"))];

  /** @type {string[]} */
  const containers = [...catalog.containers.map((/** @type {{id: string}} */ { id }) => id), "mailbox"];
  const container = params.get("container") ?? containers[0];
  /** @type {Place} */
  const place = {
    ref: { playerId, container }, containers, categories: catalog.categories, freeSlots: 0, signal,
    isFormer: !containers.includes(container),
    currencies: catalog.currencies.map((/** @type {{id: string}} */ { id }) => id),
    names: { currency: namesOf(catalog.currencies), slot: namesOf(catalog.slots), shop: namesOf(shops) },
    // A failure here shows in the pane, which asks the same server.
    changed: coalesced(() => drawSummary().catch(() => {}).then(pane.reload), signal),
  };
  const [switcher, summary] = [div(""), div("stats")];
  let newest = -1;

  async function drawSummary() {
    const { player: now } = await query(`query ($playerId: ID!, $container: ID!) { player(id: $playerId) {
      inventories { container itemCount } mailbox { container itemCount }
      inventory(container: $container) { version itemCount capacity balances { currency amount } }
    } }`, place.ref, signal);
    if (!now) return redraw();
    const { version, itemCount, capacity, balances } = now.inventory;
    if (version < newest) return;
    newest = version;
    place.freeSlots = place.isFormer ? 0 : Math.max(0, capacity - itemCount);
    /** @type {(id: string, note: string) => Parameters<typeof tabs>[1][number]} */
    const containerTab = (id, note) => ({
      label: [capitalized(id), span("count", note)],
      href: address(["players", playerId, tab === "history" ? tab : "items"], { container: id }),
      current: id === container,
    });
    fill(switcher, tabs("Containers", [
      ...[...now.inventories, now.mailbox].map((each) => containerTab(each.container, number(each.itemCount))),
      ...player.formerContainers.map((/** @type {string} */ id) => containerTab(id, "removed")),
    ], "segments"));
    const slots = place.isFormer
      ? stat("Slots", number(itemCount))
      : stat("Slots", [number(itemCount), span("of", ` of ${number(capacity)}`)],
        meter(itemCount, capacity, "Slots in use"));
    fill(summary, slots, balances.map((/** @type {Balance} */ balance) => balanceStat(place, balance)));
  }

  await drawSummary();
  const pane = (tab === "history" ? historyPane : tab === "trail" ? trailPane : itemsPane)(place, route);
  const status = h("span", { class: "badge dot", role: "status" }, "Connecting");
  follow(place.ref, newest, {
    changed: place.changed,
    connected(live) {
      status.textContent = live ? "Live" : "Reconnecting";
      status.className = `badge dot ${live ? "good" : "warn"}`;
    },
  }, signal);

  return [
    pageHeader({ ...heading, about: profileSummary(player) }, profileActions(player),
      may("changeInventory") && !place.isFormer &&
        button("Grant item", () => grant(place), { icon: "plus", kind: "primary" })),
    div("row spread", switcher, status), place.isFormer && notice("warn", formerNotice), summary,
    tabs("Inventory", ["items", "history", ...(tab === "trail" ? [tab] : [])].map((name) => ({
      label: capitalized(name), current: name === tab, href: name === "trail" ? location.hash : address(["players", playerId, name], { container }),
    }))),
    pane.element,
  ];
}
