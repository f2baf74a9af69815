import { query } from "../../lib/api.js";
import { div, h, span } from "../../lib/dom.js";
import { counted, moment } from "../../lib/format.js";
import { address, remember } from "../../lib/router.js";
import { input } from "../../ui/fields.js";
import { icon } from "../../ui/icons.js";
import { empty, pageInfo, pageOf, paged, region } from "../../ui/states.js";
import { badge, button, card, link } from "../../ui/widgets.js";
import { effects } from "./effects.js";
import { restore, restoreToTime, undo } from "./undo.js";
import { changeFields, gain, sentence, stackOf } from "./words.js";

/** @import { Pane, Place } from "./player.js" */
/** @import { Change } from "./words.js" */
/** @import { Route } from "../../lib/router.js" */

const pageSize = 20;
const trailLength = 50;

/** @param {Change} change */
const isUndo = ({ operations }) => operations.some(({ name }) => name === "revertChange" || name === "restore");

/** @param {Change} change */
function marker(change) {
  const { items, balances } = change;
  const directions = new Set([...items.map(gain), ...balances.map(({ before, after }) => after - before)].map(Math.sign));
  if (isUndo(change)) return span("marker warn", icon("undo"));
  if (directions.has(1) && directions.has(-1)) return span("marker", icon("move"));
  if (directions.has(1)) return span("marker good", icon("plus"));
  return directions.has(-1) ? span("marker bad", icon("minus")) : span("marker", icon("edit"));
}

/**
 * Whether a change undid an earlier version of the same inventory.
 * @type {(change: Change, version: number) => boolean}
 */
const undoes = (change, version) => change.version > version && change.operations.some(({ name, subject }) =>
  subject && (name === "revertChange" ? Number(subject) === version : name === "restore" && Number(subject) < version));

/** @type {(place: Place, change: Change, ...controls: import("../../lib/dom.js").Child[]) => HTMLElement} */
function entry(place, change, ...controls) {
  const shop = change.operations.find(({ name }) => name === "buyItem" || name === "sellItem")?.subject;
  const notes = [
    moment(change.at), change.actor === change.actorRole ? change.actor : `${change.actor} (${change.actorRole})`,
    shop && (place.names.shops.get(shop) ?? shop), `version ${change.version}`,
    ...change.expired.map((item) => `${stackOf(item.quantity, item.prototype.name)} had expired`),
  ];
  return h("li", {}, marker(change),
    div("grow", h("h3", {}, sentence(change, place.names)), change.reason && h("q", {}, change.reason),
      div("muted small-text", notes.filter(Boolean).join(" · ")), effects(change, change, place.names, 6)),
    div("row", ...controls));
}

/** @type {(place: Place, route: Route) => Pane} */
export function historyPane(place, { params }) {
  const until = input({ type: "date", "aria-label": "Up to day", value: params.get("until"), onchange() {
    remember({ until: until.value });
    list.reload();
  } });
  let timeline = h("ol");
  let newest = 0;

  /** @type {(after?: string) => Promise<{rows: Change[], next: string | false}>} */
  const load = async (after) => pageOf((await query(`query ($playerId: ID!, $container: ID!, $after: String, $where: ChangeFilter) {
    inventory(playerId: $playerId, container: $container) { history(first: ${pageSize}, after: $after, where: $where) { nodes { ${changeFields} } ${pageInfo} } }
  }`, { ...place.ref, after, where: until.value ? { until: new Date(`${until.value}T23:59:59.999`) } : null }, place.signal)).inventory.history);

  /** @type {Map<Change, HTMLElement>} The changes in the timeline, with their Undo buttons. */
  let offers = new Map();

  /** @param {Change} change */
  function undoable(change) {
    const offer = button("Undo", () => undo(place, change), { icon: "undo", kind: "small" });
    offers.set(change, offer);
    return entry(place, change, button("Restore to here", () => restore(place, change.version), { kind: "quiet small restore" }), offer);
  }

  /** A change can be undone only once, so its button gives way to a note, which keeps the focus. */
  function markUndone() {
    const undoers = [...offers.keys()].filter(isUndo).sort((a, b) => a.version - b.version);
    for (const [{ version }, offer] of offers) {
      const undoer = offer.parentNode && undoers.find((change) => undoes(change, version));
      if (!undoer) continue;
      const note = Object.assign(badge(`Undone by change ${undoer.version}`), { tabIndex: -1 });
      const focused = document.activeElement === offer;
      offer.replaceWith(note);
      if (focused) note.focus({ preventScroll: true });
    }
  }

  const list = region(() => {
    const own = (timeline = h("ol", { class: `timeline ${until.value ? "" : "current"}` }));
    let drawn = 0;
    return paged(load, (changes) => {
      if (!drawn) [newest, offers] = [changes[0].version, new Map()];
      own.append(...changes.slice(drawn).map(undoable));
      markUndone();
      drawn = changes.length;
      return own;
    }, empty("No history", until.value ? "No change is kept from that day or before." : "Each change to this container appears here."));
  }, "");

  /** Puts new changes on top, and leaves the pages that the reader has opened where they are. */
  async function catchUp() {
    const fresh = (await load()).rows.filter(({ version }) => version > newest);
    if (!timeline.isConnected || fresh.length === pageSize) return list.reload();
    newest = fresh[0]?.version ?? newest;
    timeline.prepend(...fresh.map(undoable));
    markUndone();
  }

  return {
    element: card([h("label", { class: "row grow muted" }, "Up to", until), button("Restore to a time", () => restoreToTime(place), { icon: "clock" })], list.element),
    reload: () => catchUp().catch(list.reload),
  };
}

/** @type {(place: Place, route: Route) => Pane} */
export function trailPane(place, { parts: [, , , itemId = ""] }) {
  return region(async () => {
    /** @type {{itemTrail: Change[]}} */
    const { itemTrail } = await query(`query ($playerId: ID!, $container: ID!, $itemId: ID!) {
      itemTrail(playerId: $playerId, container: $container, itemId: $itemId, first: ${trailLength}) { ${changeFields} }
    }`, { ...place.ref, itemId }, place.signal);
    if (!itemTrail.length) return card("", empty("No trail", "No change that touched this item is kept."));
    const name = itemTrail[0].items.find((item) => item.itemId === itemId)?.prototype.name ?? itemId;
    return card([h("h2", { class: "grow" }, `Trail of ${name}`), span("muted", `${itemTrail.length === trailLength ? "The newest " : ""}${counted(itemTrail.length, "change")}`)],
      h("ol", { class: "timeline" }, itemTrail.map((change) => entry(place, change,
        link(address(["players", change.playerId, "history"], { container: change.container }), `${change.playerId} / ${change.container}`)))));
  });
}
