/** `parse` is copied now, since the playground replaces it. */
const { parse, rawJSON, isRawJSON } = JSON;

/** Only a number with 16 digits or an exponent of three can lose its value. Other text takes the faster way. */
const mayLoseDigits = /\d{16}|\de\+?\d{3}/i;

/**
 * Parses JSON, and keeps each number past ±2^53, such as a Steam id, as the digits that were written.
 * `JSON.stringify` writes those digits back, so nothing else needs to know.
 * @param {string} text
 * @returns {any}
 */
export function parseJson(text) {
  return mayLoseDigits.test(text) ? parse(text, keepDigits) : parse(text);
}

/**
 * @param {string} _key
 * @param {unknown} value
 * @param {any} [context] Its `source` is the value as it was written.
 */
function keepDigits(_key, value, context) {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? rawJSON(context.source) : value;
}

/**
 * Like `typeof`, but a number that `parseJson` kept as digits is a number too.
 * @param {unknown} value
 */
export const typeOf = (value) => (typeof value === "object" && isRawJSON(value) ? "number" : typeof value);
