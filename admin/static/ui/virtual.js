import { div, fill, h, uniqueId } from "../lib/dom.js";

/** Pixels drawn beyond each edge, since the browser scrolls a frame or two ahead of the script. */
const overscan = 200;
const leastRows = 4;

/**
 * @typedef {object} Cell It is made once, and stands for one index after another.
 * @property {HTMLElement} element
 * @property {(index: number | null) => void} show Null is a free slot.
 */
/** @typedef {{element: HTMLElement, cells: Cell[], number: number}} Row */

/**
 * A scrolling list box, in rows or as a grid. It has only as many rows as fill its height: one that
 * scrolls out is moved to the other end and filled again, and the others are not touched.
 * Arrows, Page Up, Page Down, Home and End move the cursor; Enter and Space choose.
 * @param {object} options
 * @param {string} options.label
 * @param {number} options.rowHeight
 * @param {number} [options.cellWidth] The least width of a cell. Without it there is one column.
 * @param {() => Cell} options.newCell
 * @param {(first: number, last: number) => void} options.showing
 * @param {(index: number) => void} options.choose
 * @param {AbortSignal} options.signal
 */
export function virtualList({ label, rowHeight, cellWidth, newCell, showing, choose, signal }) {
  const id = uniqueId();
  const overscanRows = Math.ceil(overscan / rowHeight);
  const extent = div("extent");
  const element = h("div", { class: cellWidth ? "virtual grid" : "virtual", role: "listbox", tabindex: 0, "aria-label": label, onscroll: () => draw(false), onkeydown, onclick });
  element.append(extent);
  /** @type {Row[]} */
  let rows = [];
  let [count, freeSlots, length, cursor, firstRow] = [0, 0, 0, 0, 0];
  // Measured on a resize only, so that scrolling never waits for a layout.
  let [columns, height, padding] = [1, 0, 0];

  /** @returns {Row} */
  function newRow() {
    const cells = Array.from({ length: columns }, newCell);
    const row = div("cells", cells.map((cell) => cell.element));
    row.style.height = `${rowHeight}px`;
    return { element: row, cells, number: -1 };
  }

  /** @type {(cell: Cell, index: number) => void} */
  function fillCell({ element: cell, show }, index) {
    const held = index < count;
    cell.hidden = index >= length;
    cell.role = held ? "option" : null;
    cell.ariaPosInSet = held ? String(index + 1) : null;
    cell.ariaSetSize = held ? String(count) : null;
    if (cell.classList.toggle("cursor", held && index === cursor)) cell.id = `${id}-${index}`;
    else cell.removeAttribute("id");
    show(held ? index : null);
  }

  /** @param {boolean} everyRow Whether rows that stay in view have changed too. */
  function draw(everyRow) {
    const top = Math.max(0, Math.floor(element.scrollTop / rowHeight) - overscanRows);
    if (!everyRow && top === firstRow) return;
    firstRow = top;
    for (let number = top; number < top + rows.length; number++) {
      const row = rows[number % rows.length];
      if (!everyRow && row.number === number) continue;
      row.number = number;
      row.element.hidden = number * columns >= length;
      row.element.style.top = `${number * rowHeight}px`;
      row.cells.forEach((cell, column) => fillCell(cell, number * columns + column));
    }
    const [first, end] = [top * columns, Math.min(count, (top + rows.length) * columns)];
    if (cursor >= first && cursor < end) element.setAttribute("aria-activedescendant", `${id}-${cursor}`);
    else element.removeAttribute("aria-activedescendant");
    showing(first, Math.max(first, end - 1));
  }

  function arrange() {
    // Free slots are drawn only to round off the last rows.
    length = Math.min(count + freeSlots, Math.max(Math.ceil(count / columns) + 1, leastRows) * columns);
    extent.style.height = `${Math.ceil(length / columns) * rowHeight}px`;
    draw(true);
  }

  /** @param {MouseEvent} event */
  function onclick({ target }) {
    const position = /** @type {Element} */ (target).closest("[role=option]")?.ariaPosInSet;
    if (position) choose((cursor = Number(position) - 1));
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.altKey || event.metaKey || !count) return;
    const page = columns * Math.floor(height / rowHeight);
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, PageUp: -page, PageDown: page, Home: -count, End: count }[event.key];
    if (step !== undefined) {
      cursor = Math.max(0, Math.min(count - 1, cursor + step));
      const top = Math.floor(cursor / columns) * rowHeight;
      element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + rowHeight + 2 * padding - height));
      draw(true);
    } else if (event.key === "Enter" || event.key === " ") choose(cursor);
    else return;
    event.preventDefault();
  }

  const resizing = new ResizeObserver(([{ contentRect }]) => {
    columns = cellWidth ? Math.max(1, Math.floor(contentRect.width / cellWidth)) : 1;
    padding = contentRect.top;
    height = contentRect.height + 2 * padding;
    const needed = Math.ceil(height / rowHeight) + 1 + 2 * overscanRows;
    if (needed !== rows.length || columns !== rows[0].cells.length) {
      rows = Array.from({ length: needed }, newRow);
      extent.style.setProperty("--columns", String(columns));
      fill(extent, rows.map((row) => row.element));
    }
    arrange();
  });
  resizing.observe(element);
  signal.addEventListener("abort", () => resizing.disconnect());
  return {
    element,
    /** @type {(total: number, free: number) => void} */
    update(total, free) {
      [count, freeSlots, cursor] = [total, free, Math.max(0, Math.min(cursor, total - 1))];
      arrange();
    },
  };
}
