/** @typedef {Node | string | number | false | null | undefined} Single */
/** @typedef {Single | Single[]} Child Strings become text, never markup. False, null and undefined are left out. */

/** @param {Child[]} children */
const nodes = (children) =>
  children.flat().flatMap((child) => (child instanceof Node ? [child] : child || child === 0 ? [new Text(String(child))] : []));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, unknown>} attributes A function under `onclick` and the like is a listener.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * Makes an HTML element.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, unknown>} [attributes]
 * @param {...Child} children
 */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/**
 * Makes an SVG element.
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 * @param {...Child} children
 */
export const svg = (tag, attributes, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(classes: string, ...children: Child[]) => HTMLDivElement} */
export const div = (classes, ...children) => h("div", { class: classes || null }, ...children);

/** @type {(classes: string, ...children: Child[]) => HTMLSpanElement} */
export const span = (classes, ...children) => h("span", { class: classes || null }, ...children);

/** @param {Element} control */
const identity = (control) => control.getAttribute("href") ?? control.ariaLabel ?? control.textContent;

/**
 * Replaces an element's children. The focus passes to the new copy of the control that had it, so
 * that a live update does not lose a keyboard user's place.
 * @type {(element: Element, ...children: Child[]) => void}
 */
export function fill(element, ...children) {
  const focused = element.querySelector(":focus");
  element.replaceChildren(...nodes(children));
  if (!focused) return;
  const copies = [...element.querySelectorAll(focused.localName)].filter((control) => identity(control) === identity(focused));
  if (copies.length === 1) /** @type {HTMLElement} */ (copies[0]).focus({ preventScroll: true });
}

/**
 * Sets an element's only text. It keeps the text node, and leaves equal text alone, to spare a layout.
 * @type {(element: Element, text: string) => void}
 */
export function setText(element, text) {
  if (!element.firstChild) element.append(text);
  else if (element.firstChild.nodeValue !== text) element.firstChild.nodeValue = text;
}

let lastId = 0;

/** An id that no other element has. */
export const uniqueId = () => `e${++lastId}`;
