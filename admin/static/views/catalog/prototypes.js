import { query } from "../../lib/api.js";
import { div, h, span } from "../../lib/dom.js";
import { counted, duration, number, summarized } from "../../lib/format.js";
import { remember } from "../../lib/router.js";
import { categorySelect, searchBox, select } from "../../ui/fields.js";
import { pageInfo, pageOf, paged } from "../../ui/paging.js";
import { face, glyph, prototypeLink } from "../../ui/prototype.js";
import { empty, region } from "../../ui/states.js";
import { attributeFacts, badge, button, card, facts, pageHeader, table } from "../../ui/widgets.js";
import { editPrototype, retirePrototype } from "./edit.js";

/** @param {{retired: boolean, hidden: boolean, tradable: boolean}} prototype */
const flags = ({ retired, hidden, tradable }) => [retired && badge("Retired", "warn"), hidden && badge("Hidden"), !tradable && badge("Bound")];

/** @type {import("./catalog.js").CatalogPane} */
export function prototypesPane({ categories }, { params, signal }) {
  const search = searchBox("Search prototypes", params.get("q"), changed, signal);
  const category = categorySelect(categories, params.get("category"), changed);
  const order = select([["", "Catalog order"], ["NAME", "Name"], ["CATEGORY", "Category"], ["PRICE", "Lowest price"]], params.get("order"), { "aria-label": "Sort", onchange: changed });
  const list = region(async () => {
    const tally = h("footer", { class: "muted" });
    const variables = { where: { search: search.value || null, category: category.value || null }, orderBy: order.value ? { field: order.value } : null };
    const rows = await paged(
      async (after) => {
        const { prototypes } = await query(`query ($where: PrototypeFilter, $orderBy: PrototypeOrder, $after: String) {
          prototypes(where: $where, orderBy: $orderBy, after: $after) { totalCount nodes { ${face} category price maxStack retired hidden tradable attributes } ${pageInfo} }
        }`, { ...variables, after }, signal);
        tally.textContent = counted(prototypes.totalCount, "prototype");
        return pageOf(prototypes);
      },
      (found) => table([
        ["Name", (row) => div("row", prototypeLink(row), flags(row))], ["Category", (row) => row.category, "wide"],
        ["Attributes", (row) => span("muted clip", summarized(row.attributes)), "wide"],
        ["Stack", (row) => number(row.maxStack), "end wide"], ["Price", (row) => (row.price === null ? "–" : number(row.price)), "end"],
      ], found),
      empty("No prototypes", search.value || category.value ? "Try other words, or another category." : "The catalog is empty."));
    return [rows, tally].flat();
  }, "");
  function changed() {
    remember({ q: search.value, category: category.value, order: order.value });
    list.reload();
  }
  return card([search, category, order], list.element);
}

/** @type {import("./catalog.js").CatalogPane} */
export const prototypePage = ({ editable }, { parts: [, , id], signal }) => region(async () => {
  const { prototype, catalogStatus } = await query(`query ($id: ID!) { catalogStatus { revision } prototype(id: $id) {
    ${face} names category tags price maxStack tradable retired hidden formerIds expiresIn attributes
  } }`, { id }, signal);
  if (!prototype) return [pageHeader({ title: id, section: "catalog" }), empty("This is not in the catalog", "Items of this kind stay with their holders.")];
  /** @type {(title: string, values: Record<string, unknown>) => HTMLElement} */
  const listing = (title, values) => card(title, div("padded", Object.keys(values).length ? attributeFacts(values) : span("muted", "None")));
  return [
    pageHeader({ title: prototype.name, section: "catalog" }, editable && [
      button(prototype.retired ? "Bring back" : "Retire", () => retirePrototype(prototype)), button("Edit", () => editPrototype(prototype, catalogStatus.revision), { icon: "edit", kind: "primary" })]),
    div("tiles",
      card(div("named large", glyph(prototype), h("code", {}, prototype.id), flags(prototype)), div("padded", facts([
        ["Category", prototype.category], ["Tags", prototype.tags.join(", ")], ["List price", prototype.price === null ? "None" : number(prototype.price)],
        ["Largest stack", number(prototype.maxStack)], ["Lasts", prototype.expiresIn ? duration(prototype.expiresIn) : "For ever"],
        ["Former ids", prototype.formerIds.join(", ")],
      ]))),
      listing("Attributes", prototype.attributes), listing("Translations", prototype.names)),
  ];
}).element;
