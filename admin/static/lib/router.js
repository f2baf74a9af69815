/**
 * @typedef {object} Route An address such as #/players/ada/history?container=bank.
 * @property {string[]} parts
 * @property {URLSearchParams} params
 * @property {AbortSignal} signal Aborts when the user leaves.
 */

/** @typedef {Record<string, string | number | null | undefined>} Params Empty values are left out. */

function split() {
  const [, path = "", search = ""] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { path, params: new URLSearchParams(search) };
}

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // Typed by hand, with a bare percent sign.
  }
}

/** @type {(path: string, params: Params) => string} */
function join(path, params) {
  const given = Object.entries(params).filter(([, value]) => value || value === 0);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#/${path}${search && "?"}${search}`;
}

/** @type {(signal: AbortSignal) => Route} */
export function currentRoute(signal) {
  const { path, params } = split();
  return { parts: path.split("/").map(decode), params, signal };
}

/** @type {(parts: (string | number)[], params?: Params) => string} */
export const address = (parts, params = {}) => join(parts.map(encodeURIComponent).join("/"), params);

/**
 * Keeps a view's state in the address without drawing the view again.
 * @param {Params} changes
 */
export function remember(changes) {
  const { path, params } = split();
  history.replaceState(null, "", join(path, { ...Object.fromEntries(params), ...changes }));
}

/** Draws the current view afresh. */
export const redraw = () => void dispatchEvent(new HashChangeEvent("hashchange"));

/** @param {string} target */
export function go(target) {
  if (location.hash === target) redraw();
  else location.hash = target;
}
