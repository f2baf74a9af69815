/** Every page of Satchel shares this key, so one sign-in serves the browser tab. */
const storageKey = "satchel.token";

/** @returns {string | null} */
export function storedToken() {
  return sessionStorage.getItem(storageKey);
}

/** @param {string} token */
export function storeToken(token) {
  // A token that wrapped in a terminal is copied with breaks in it, and a header takes only ASCII.
  sessionStorage.setItem(storageKey, encodeURIComponent(token.replace(/\s/g, "")));
}

/** Signs the browser tab out. */
export function forgetToken() {
  sessionStorage.removeItem(storageKey);
}

/**
 * Moves a token from the address's fragment into storage, so that a copied address does not hold it.
 * @returns {boolean} Whether there was one.
 */
export function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  storeToken(token);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}
