import { eventually } from "./dashboard.js";

/** @import { Page } from "playwright-core" */

/** @type {(prototypeId: string, quantity?: number, attributes?: object) => object} */
export const grant = (prototypeId, quantity = 1, attributes) => ({ grantItem: { prototypeId, quantity, attributes } });

/** @param {number} amount */
export const gold = (amount) => ({ adjustBalance: { currency: "gold", amount } });

/** @param {Page} page */
export const slots = (page) => page.getByRole("listbox").getByRole("option");

/** @type {(page: Page, labels: string[]) => Promise<void>} */
export const holds = (page, labels) => eventually(() => slots(page).evaluateAll((all) => all.map((slot) => slot.ariaLabel)), labels);

/** @param {Page} page */
export const goldShown = (page) => page.getByRole("group", { name: "Gold" }).locator("strong");

/** @param {Page} page */
export const sentences = (page) => page.locator(".timeline h3");
