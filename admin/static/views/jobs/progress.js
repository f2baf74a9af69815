import { capitalized } from "../../lib/format.js";
import { pause } from "../../lib/timing.js";
import { badge } from "../../ui/widgets.js";

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {"APPLY" | "REPLACE" | "HOLDERS" | "CENSUS"} kind
 * @property {"WAITING" | "RUNNING" | "DONE" | "CANCELLED" | "FAILED"} status
 * @property {string} description
 * @property {string} actor
 * @property {string} createdAt
 * @property {number} total
 * @property {number} processed
 * @property {number} failed
 */

/** The selection that makes a Job. */
export const jobFields = "id kind status description actor createdAt total processed failed";

const tones = { WAITING: "", RUNNING: "warn", DONE: "good", CANCELLED: "", FAILED: "bad" };

/** @param {{status: string}} job */
export const isActive = ({ status }) => status === "WAITING" || status === "RUNNING";

/** @param {Job} job */
export const statusBadge = ({ status }) => badge(capitalized(status.toLowerCase()), `dot ${tones[status]}`);

/** @param {Job} job */
export const fractionDone = ({ status, processed, total }) => (status === "DONE" ? 1 : Math.min(1, processed / (total || 1)));

/**
 * Reloads each second while there is something to wait for and the tab can be seen.
 * @type {(waiting: () => boolean, reload: () => Promise<void>, signal: AbortSignal) => Promise<void>}
 */
export async function watch(waiting, reload, signal) {
  for (await pause(1000); !signal.aborted; await pause(1000)) {
    if (waiting() && !document.hidden) await reload();
  }
}
