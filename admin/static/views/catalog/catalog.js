import { query } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { capitalized, moment, namesOf } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { empty, region } from "../../ui/states.js";
import { button, notice, pageHeader, tabs } from "../../ui/widgets.js";
import { cautions } from "./difference.js";
import { editPrototype } from "./edit.js";
import { lootPane } from "./loot.js";
import { prototypePage, prototypesPane } from "./prototypes.js";
import { reloadFiles, upload } from "./publish.js";
import { recipesPane } from "./recipes.js";
import { shopsPane } from "./shops.js";
import { versionsPane } from "./versions.js";

/**
 * @typedef {object} Catalog What every part of the catalog's view knows.
 * @property {boolean} editable
 * @property {number} revision
 * @property {string[]} categories
 * @property {(id: string) => string} currencyName
 */

/** @typedef {(catalog: Catalog, route: import("../../lib/router.js").Route) => HTMLElement} CatalogPane */

/** @param {import("../../lib/router.js").Route} route */
export const catalogView = (route) => region(async () => {
  const [, tab = "prototypes", id] = route.parts;
  const { catalogStatus: status, catalog: settings } = await query(
    "{ catalogStatus { source revision loadedAt problem warnings } catalog { categories currencies { id name } } }", {}, route.signal);
  const inDatabase = status.source === "DATABASE";
  /** @type {Catalog} */
  const catalog = {
    editable: inDatabase && may("editCatalog"), revision: status.revision, categories: settings.categories,
    currencyName: namesOf(settings.currencies),
  };
  if (tab === "prototypes" && id) return prototypePage(catalog, route);

  const panes = new Map([["prototypes", prototypesPane], ["shops", shopsPane], ["recipes", recipesPane], ["loot", lootPane], ["versions", versionsPane]]);
  const about = `Revision ${status.revision}${inDatabase ? "" : ", read from the server's files"} · in force since ${moment(status.loadedAt)}`;
  return [
    pageHeader({ title: "Catalog", about }, catalog.editable && [
      button("Upload files", upload, { icon: "upload" }), button("New prototype", () => editPrototype(), { icon: "plus", kind: "primary" })],
    !inDatabase && may("editCatalog") && button("Reload files", reloadFiles, { icon: "upload" })),
    status.problem && notice("bad", h("strong", {}, "A newer catalog did not load, so the last good one is still in force."), h("pre", {}, status.problem)),
    cautions(status.warnings),
    tabs("Catalog", [...panes.keys()].map((name) => ({ label: capitalized(name), href: address(["catalog", name]), current: name === tab }))),
    panes.get(tab)?.(catalog, route) ?? empty("There is no such page"),
  ];
}).element;
