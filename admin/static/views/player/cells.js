import { div, setText, span } from "../../lib/dom.js";
import { compact, number, summarized } from "../../lib/format.js";
import { glyph, symbolOf } from "../../ui/prototype.js";
import { badge } from "../../ui/widgets.js";

/**
 * @typedef {object} Listed An item with the fields that its layout selects.
 * @property {string} id
 * @property {number} quantity
 * @property {string | null} slot
 * @property {string | null} rarity
 * @property {Record<string, unknown>} [ownAttributes]
 * @property {{name: string, icon: string | null, category?: string | null}} prototype
 */

/**
 * @typedef {object} Layout
 * @property {{rowHeight: number, cellWidth?: number}} sizes
 * @property {string} fields The selection that makes a Listed.
 * @property {() => HTMLElement} [heading]
 * @property {() => {element: HTMLElement, write: (item: Listed) => void}} parts
 */

/** @type {(ofItem: string, ofPrototype: string) => string} */
const fields = (ofItem, ofPrototype) =>
  `id quantity slot rarity: string(key: "rarity") ${ofItem} prototype { name icon: string(key: "icon") ${ofPrototype} }`;

/** @type {Record<"grid" | "table", Layout>} */
export const layouts = {
  grid: {
    sizes: { rowHeight: 104, cellWidth: 98 },
    fields: fields("", ""),
    parts() {
      const [symbol, name, quantity, worn] = [glyph({ name: "" }), span("name"), span("stack-count"), span("worn", "E")];
      return {
        element: div("slot", symbol, name, quantity, worn),
        write(item) {
          setText(symbol, symbolOf(item.prototype));
          setText(name, item.prototype.name);
          setText(quantity, compact(item.quantity));
          quantity.hidden = item.quantity === 1;
          worn.hidden = !item.slot;
        },
      };
    },
  },
  table: {
    sizes: { rowHeight: 46 },
    fields: fields("ownAttributes", "category"),
    heading: () => div("line heading", span("", "Item"), span("wide", "Category"), span("wide", "Own attributes"), span("end", "Quantity")),
    parts() {
      const [symbol, name, worn] = [glyph({ name: "" }), span("clip"), badge("Equipped")];
      const [category, attributes, quantity] = [span("muted clip wide"), span("muted clip wide"), span("end")];
      return {
        element: div("line", span("named", symbol, name, worn), category, attributes, quantity),
        write(item) {
          setText(symbol, symbolOf(item.prototype));
          setText(name, item.prototype.name);
          setText(category, item.prototype.category ?? "");
          setText(attributes, summarized(item.ownAttributes ?? {}));
          setText(quantity, number(item.quantity));
          worn.hidden = !item.slot;
        },
      };
    },
  },
};

/**
 * A cell that keeps its elements, and writes to them only when it is given another item.
 * @param {Layout} layout
 * @param {(index: number) => Listed | undefined} itemAt Undefined until the item's page has come.
 * @param {() => string | null} chosen
 * @returns {import("../../ui/virtual.js").Cell}
 */
export function itemCell(layout, itemAt, chosen) {
  const { element, write } = layout.parts();
  /** @type {Listed | undefined} */
  let written;
  return {
    element,
    show(index) {
      const item = index === null ? undefined : itemAt(index);
      element.classList.toggle("free", index === null);
      element.classList.toggle("pending", index !== null && !item);
      element.ariaSelected = item ? String(item.id === chosen()) : null;
      if (item === written) return;
      written = item;
      const label = item ? [`${number(item.quantity)} × ${item.prototype.name}`, item.rarity, item.slot && "equipped"].filter(Boolean).join(", ") : "";
      Object.assign(element, { title: label, ariaLabel: label });
      if (!item) return;
      element.dataset.rarity = item.rarity?.toLowerCase() ?? "";
      write(item);
    },
  };
}
