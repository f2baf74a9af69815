import { parseJson } from "/playground/static/json.js";
import { beforeMutation, dataOf, hasCode, newKey, send } from "./api.js";
import { viewer } from "./session.js";

/**
 * @typedef {object} Write What a dialog or the console asks the server to change.
 * @property {string} key Its idempotency key.
 * @property {string} title
 * @property {string} page The address at which it was made.
 * @property {string} actor
 * @property {number} at When it was sent.
 * @property {string} [request] The request as JSON, while its outcome is unknown. It is kept only if
 *   it carries the key, since no other is safe to send again.
 */

/** It is in `localStorage`, so that it outlasts the tab and holds back the browser's other tabs too. */
const storageKey = "satchel.unsettled";

/**
 * The server remembers a key for at least 30 days. Later, the same request could happen twice.
 * @param {Write} write
 */
const hasOutlivedKey = ({ at }) => Date.now() - at > 30 * 24 * 60 * 60 * 1000;

/** The server can give these before it looks for the key, so they say nothing about an earlier attempt. */
const inconclusiveCodes = [
  "UNAVAILABLE", "UNAUTHENTICATED", "FORBIDDEN", "RATE_LIMITED", "PLAYER_NOT_FOUND", "INVALID_INPUT", "INTERNAL",
];

/** Fires `change` when a write becomes unsettled or is settled, in this tab or another. */
export const unsettledEvents = new EventTarget();
const announce = () => unsettledEvents.dispatchEvent(new Event("change"));
addEventListener("storage", announce);

/** @type {(title: string) => Write} */
export const newWrite = (title) => ({ key: newKey(), title, page: location.hash, actor: viewer.id, at: 0 });

/**
 * The write that was sent and whose outcome is not known, if there is one.
 * @returns {Write | null}
 */
export function unsettledWrite() {
  const write = JSON.parse(localStorage.getItem(storageKey) ?? "null");
  if (write && hasOutlivedKey(write)) delete write.request;
  return write;
}

/** @param {Write} write */
export function forget(write) {
  delete write.request;
  if (unsettledWrite()?.key === write.key) localStorage.removeItem(storageKey);
  announce();
}

/**
 * Runs an action that makes a write, and keeps a record from before the write is sent until its outcome is known.
 * @type {<T>(write: Write, action: () => Promise<T>) => Promise<T>}
 */
export async function recorded(write, action) {
  const earlier = unsettledWrite();
  if (earlier && earlier.key !== write.key) {
    throw new Error(`“${earlier.title}” may have gone through in another tab. Settle that first.`);
  }
  /** @param {string} request */
  function record(request) {
    if (write.request && !request.includes(write.key)) return;
    const sent = { at: Date.now(), request: request.includes(write.key) ? request : undefined };
    localStorage.setItem(storageKey, JSON.stringify({ ...write, ...sent }));
    Object.assign(write, sent);
    announce();
  }
  beforeMutation.add(record);
  try {
    const result = await action();
    forget(write);
    return result;
  } catch (error) {
    // Without a key, a refusal of this attempt says nothing about the earlier one.
    if (!earlier && !hasCode(error, "UNAVAILABLE")) forget(write);
    throw error;
  } finally {
    beforeMutation.delete(record);
  }
}

/**
 * Sends a write's request again. The server makes the change unless it has made it already.
 * Resolves to the answer's data.
 * @param {Write} write
 */
export async function resend(write) {
  if (!write.request) throw new Error("This change is settled already.");
  if (hasOutlivedKey(write)) throw new Error("This is too old to send again. Check whether it went through.");
  const answer = await send(parseJson(write.request));
  try {
    dataOf(answer);
  } catch (error) {
    if (answer.data === undefined || hasCode(error, ...inconclusiveCodes)) throw error;
    forget(write);
    throw new Error(`It did not go through: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
  forget(write);
  return answer.data;
}
