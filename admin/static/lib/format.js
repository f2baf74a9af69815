const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 2, maximumSignificantDigits: 2, roundingPriority: "morePrecision" });
const compactNumbers = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const percentages = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 3 });
const moments = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });
const lists = new Intl.ListFormat("en-GB");

/** @param {number | bigint} value */
export const number = (value) => numbers.format(value);

/** @param {number} value */
export const compact = (value) => (Math.abs(value) < 10_000 ? number(value) : compactNumbers.format(value));

/** @param {number | bigint} value */
export const signed = (value) => (value < 0 ? `−${number(-value)}` : `+${number(value)}`);

/** @param {number} fraction */
export const percent = (fraction) => percentages.format(fraction);

/** @param {string | number} time */
export const moment = (time) => moments.format(new Date(time));

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {[seconds: number, name: string][]} */
const timeUnits = [[86_400, "day"], [3600, "hour"], [60, "minute"]];

/**
 * A length of time, in the largest unit that gives it exactly.
 * @param {number} seconds
 */
export function duration(seconds) {
  const [size, unit] = timeUnits.find(([length]) => seconds % length === 0) ?? [1, "second"];
  return counted(seconds / size, unit);
}

/**
 * Looks up display names. What has left the catalog goes by its id.
 * @type {(entries: {id: string, name: string}[]) => (id: string) => string}
 */
export function namesOf(entries) {
  const names = new Map(entries.map(({ id, name }) => [id, name]));
  return (id) => names.get(id) ?? id;
}

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Joins phrases into one, and counts those past the first few.
 * @param {string[]} phrases
 */
export const listed = (phrases) => lists.format(phrases.length > 4 ? [...phrases.slice(0, 3), `${number(phrases.length - 3)} more`] : phrases);

/**
 * An attribute's value, for reading.
 * @param {unknown} value
 */
export const shown = (value) => (value === null || value === undefined ? "none" : typeof value === "string" ? value : JSON.stringify(value));

/** @param {Record<string, unknown>} attributes */
export const summarized = (attributes) => Object.entries(attributes).map(([key, value]) => `${key} ${shown(value)}`).join(" · ");
