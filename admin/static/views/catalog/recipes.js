import { query } from "../../lib/api.js";
import { div, span } from "../../lib/dom.js";
import { byOffset, paged } from "../../ui/paging.js";
import { empty, region } from "../../ui/states.js";
import { card } from "../../ui/widgets.js";
import { goodsFields, goodsList } from "./goods.js";

/** @type {import("./catalog.js").CatalogPane} */
export const recipesPane = (catalog, { signal }) => region(() => paged(
  byOffset(20, async (page) => (await query(
    `query ($first: Int, $offset: Int) { recipes(first: $first, offset: $offset) { name consumes ${goodsFields} produces ${goodsFields} } }`, page, signal)).recipes),
  (recipes) => div("tiles", recipes.map((recipe) => card(recipe.name, div("padded stack tight",
    span("label", "Uses"), div("goods", goodsList(recipe.consumes, catalog)), span("label", "Makes"), div("goods", goodsList(recipe.produces, catalog)))))),
  card("", empty("No recipes", "Declare them under recipes in the catalog's settings.")))).element;
