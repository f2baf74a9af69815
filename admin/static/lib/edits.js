import { typeOf } from "/playground/static/json.js";

/** @typedef {Record<string, unknown>} Attributes */
/** @typedef {{set: Attributes, unset: string[]}} Edits As the API takes them: a key with dots is a path. */

/**
 * @param {unknown} value
 * @returns {value is Attributes}
 */
const isObject = (value) => typeOf(value) === "object" && value !== null && !Array.isArray(value);

/**
 * An attribute may be called `constructor`, so what every object inherits must not count.
 * @type {(object: unknown, key: string) => unknown}
 */
const member = (object, key) => (isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined);

/**
 * Follows a dotted path through nested objects.
 * @type {(attributes: Attributes, path: string) => unknown}
 */
export const valueAt = (attributes, path) => path.split(".").reduce(member, attributes);

/**
 * Whether two values are equal, in whatever order their keys are.
 * @type {(a: unknown, b: unknown) => boolean}
 */
export function sameJson(a, b) {
  if (isObject(a) && isObject(b)) return !changedKeys(a, b).length;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((each, i) => sameJson(each, b[i]));
  return JSON.stringify(a) === JSON.stringify(b);
}

/**
 * The keys whose values differ between two sets of attributes.
 * @type {(before: Attributes, after: Attributes) => string[]}
 */
export const changedKeys = (before, after) =>
  Object.keys({ ...before, ...after }).filter((key) => !sameJson(member(before, key), member(after, key)));

/**
 * Yields the innermost paths that differ, each with its new value, or with undefined if it was removed.
 * @type {(before: Attributes, after: Attributes, prefix: string) => Generator<[string, unknown]>}
 */
function* changedPaths(before, after, prefix) {
  for (const key of changedKeys(before, after)) {
    if (prefix && key.includes(".")) throw new Error(`The name “${key}” has a dot. Write a nested object instead.`);
    const old = member(before, key);
    const value = member(after, key);
    if (isObject(value) && isObject(old)) {
      yield* changedPaths(old, value, `${prefix}${key}.`);
    } else if (isObject(value) && old === undefined && Object.keys(value).length) {
      // A new object goes key by key too, since the game may have made one of that name meanwhile.
      yield* changedPaths({}, value, `${prefix}${key}.`);
    } else {
      yield [prefix + key, value];
    }
  }
}

/**
 * The edits that turn one set of attributes into another, and touch nothing else. A list is one value.
 * @type {(before: Attributes, after: Attributes) => Edits}
 */
export function editsBetween(before, after) {
  const changes = [...changedPaths(before, after, "")];
  return {
    set: Object.fromEntries(changes.filter(([, value]) => value !== undefined)),
    unset: changes.filter(([, value]) => value === undefined).map(([path]) => path),
  };
}
