import { query } from "../../lib/api.js";
import { h, span } from "../../lib/dom.js";
import { remember } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { input } from "../../ui/fields.js";
import { moreButton, pageInfo, pageOf } from "../../ui/paging.js";
import { empty, region } from "../../ui/states.js";
import { badge, button, card } from "../../ui/widgets.js";
import { entry } from "./entry.js";
import { restore, restoreToTime, undo } from "./undo.js";
import { undoes, undosAmong } from "./undone.js";
import { changeFields } from "./words.js";

/** @import { Pane, Place } from "./player.js" */
/** @import { Undo } from "./undone.js" */
/** @import { Change } from "./words.js" */

const pageSize = 20;

/**
 * The changes up to a day, or all. Entries are only ever added, so the reader keeps their place.
 * @param {Place} place
 * @param {string} day
 */
function timeline(place, day) {
  const list = h("ol", { class: day ? "timeline" : "timeline current" });
  const where = day ? { until: new Date(`${day}T23:59:59.999`) } : null;
  /** @type {Map<Change, HTMLElement>} The Undo buttons on offer. */
  const offers = new Map();
  /** @type {Undo[]} Oldest first. */
  let undos = [];
  let newest = 0;

  /** @param {string} [after] */
  async function load(after) {
    const { inventory } = await query(`query ($playerId: ID!, $container: ID!, $after: String, $where: ChangeFilter) {
      inventory(playerId: $playerId, container: $container) { history(first: ${pageSize}, after: $after, where: $where) { nodes { ${changeFields} } ${pageInfo} } }
    }`, { ...place.ref, after, where }, place.signal);
    /** @type {import("../../ui/paging.js").Page<Change, string>} */
    const page = pageOf(inventory.history);
    const found = await undosAmong(page.rows.filter(({ version }) => after || version > newest), place.signal);
    undos = [...undos, ...found].sort((a, b) => a.version - b.version);
    return page;
  }

  /** @param {Change} change */
  function undoable(change) {
    const offer = button("Undo", () => undo(place, change), { icon: "undo", kind: "small" });
    const back = button("Restore to here", () => restore(place, change.version), { kind: "quiet small restore" });
    // Whoever may only read gets an empty place for the note that the change was undone.
    const controls = may("changeInventory") ? [back, offer] : [span("")];
    offers.set(change, controls[controls.length - 1]);
    return entry(place, change, ...controls);
  }

  /** A change can be undone only once, so its button gives way to a note, which keeps the focus. */
  function markUndone() {
    for (const [change, offer] of offers) {
      const undoer = undos.find((each) => undoes(each, change));
      if (!undoer) continue;
      const note = Object.assign(badge(`Undone by change ${undoer.version}`), { tabIndex: -1 });
      const focused = document.activeElement === offer;
      offer.replaceWith(note);
      offers.delete(change);
      if (focused) note.focus({ preventScroll: true });
    }
  }

  /** @type {(end: "prepend" | "append", changes: Change[]) => void} */
  function add(end, changes) {
    newest = Math.max(newest, changes[0]?.version ?? 0);
    list[end](...changes.map(undoable));
    markUndone();
  }

  return {
    async draw() {
      const { rows, next } = await load();
      if (!rows.length) return empty("No history", day ? "No change is kept from that day or before." : "Each change to this container appears here.");
      add("append", rows);
      return [list, moreButton(next, load, (older) => add("append", older))];
    },
    /** Puts new changes on top. False if the timeline must be drawn afresh instead. */
    async catchUp() {
      const fresh = (await load()).rows.filter(({ version }) => version > newest);
      if (!list.isConnected || fresh.length === pageSize) return false;
      add("prepend", fresh);
      return true;
    },
  };
}

/** @type {(place: Place, route: import("../../lib/router.js").Route) => Pane} */
export function historyPane(place, { params }) {
  const until = input({ type: "date", "aria-label": "Up to day", value: params.get("until"), max: "9999-12-31", onchange() {
    remember({ until: until.value });
    changes.reload();
  } });
  /** @type {ReturnType<typeof timeline>} */
  let current;
  const changes = region(() => (current = timeline(place, until.value)).draw(), "");
  const toTime = may("changeInventory") && button("Restore to a time", () => restoreToTime(place), { icon: "clock" });
  return {
    element: card([h("label", { class: "row grow muted" }, "Up to", until), toTime], changes.element),
    async reload() {
      if (!(await current.catchUp().catch(() => false))) await changes.reload();
    },
  };
}
