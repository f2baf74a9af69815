import { query } from "../lib/api.js";
import { div, h, span, uniqueId } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { address } from "../lib/router.js";
import { searchBox } from "./fields.js";
import { empty, region } from "./states.js";

/** @typedef {{id: string, name: string, rarity?: string | null, icon?: string | null}} Face */

/** The selection that makes a Face. */
export const face = `id name rarity: string(key: "rarity") icon: string(key: "icon")`;

const segmenter = new Intl.Segmenter();

/**
 * Segmenting is slow, and the first character of plain text needs none.
 * @param {string} text
 */
const firstCharacter = (text) => (/^[ -~]{2}/.test(text) ? text[0] : (segmenter.segment(text).containing(0)?.segment ?? ""));

/**
 * The `icon` attribute if it is one character, such as an emoji, else the name's initials.
 * @param {Omit<Face, "id">} prototype
 */
export const symbolOf = ({ name, icon }) => (icon && firstCharacter(icon) === icon ? icon : name.trim().split(/\s+/, 2).map(firstCharacter).join(""));

/** @param {Omit<Face, "id">} prototype */
export const glyph = (prototype) => h("span", { class: "glyph", "data-rarity": prototype.rarity?.toLowerCase(), "aria-hidden": "true" }, symbolOf(prototype));

/** @param {Face} prototype */
export const prototypeLink = (prototype) =>
  h("a", { class: "named", href: address(["catalog", "prototypes", prototype.id]) }, glyph(prototype), span("", prototype.name));

/**
 * Searches the catalog, and lets one prototype be chosen.
 * @param {string} legend
 * @param {{retired?: boolean}} [offer] Whether retired prototypes can be chosen.
 */
export function prototypePicker(legend, offer = {}) {
  const group = uniqueId();
  let chosen = "";
  const search = searchBox("Search the catalog", "", () => results.reload());
  const results = region(async () => {
    const { prototypes } = await query(
      `query ($search: String) { prototypes(where: {search: $search}, first: 40) { totalCount nodes { ${face} retired } } }`, { search: search.value || null });
    /** @type {(Face & {retired: boolean})[]} */
    const found = prototypes.nodes;
    if (!found.length) return empty("Nothing matches");
    const rest = prototypes.totalCount - found.length;
    return [...found.map((prototype) => {
      const disabled = prototype.retired && !offer.retired;
      return h("label", { class: "named" },
        h("input", { type: "radio", name: group, value: prototype.id, disabled, checked: prototype.id === chosen, onchange: () => (chosen = prototype.id) }),
        glyph(prototype), span("grow clip", prototype.name), span("muted clip", disabled ? "retired" : prototype.id));
    }), rest > 0 && div("more muted", `${number(rest)} more: search to narrow them down`)];
  }, "picker");
  return {
    element: h("fieldset", { class: "stack tight" }, h("legend", {}, legend), search, results.element),
    /** A choice that the search has since hidden does not count. */
    value() {
      if (!results.element.querySelector(":checked")) throw new Error(`Choose from the list under “${legend}”.`);
      return chosen;
    },
  };
}
