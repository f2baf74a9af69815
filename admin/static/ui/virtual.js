import { div, fill, h, uniqueId } from "../lib/dom.js";

const overscanRows = 3;

/**
 * A scrolling list box, in rows or as a grid, that keeps only the cells in view in the document.
 * Arrows, Page Up, Page Down, Home and End move the cursor; Enter and Space choose.
 * @param {object} options
 * @param {string} options.label
 * @param {number} options.rowHeight
 * @param {number} [options.cellWidth] The least width of a cell. Without it there is one column.
 * @param {(index: number) => HTMLElement} options.cell
 * @param {(first: number, last: number) => void} options.showing
 * @param {(index: number) => void} options.choose
 * @param {AbortSignal} options.signal
 */
export function virtualList({ label, rowHeight, cellWidth, cell, showing, choose, signal }) {
  const id = uniqueId();
  const cells = div("cells");
  const extent = div("extent", cells);
  const element = h("div", { class: "virtual", role: "listbox", tabindex: 0, "aria-label": label, onscroll: () => draw(), onkeydown });
  element.append(extent);
  let [count, filler, cursor, columns, drawn] = [0, 0, 0, 1, ""];

  function draw(force = false) {
    columns = cellWidth ? Math.max(1, Math.floor(extent.clientWidth / cellWidth)) : 1;
    // Free slots are drawn only to round off the last rows.
    const length = Math.min(count + filler, Math.max(Math.ceil(count / columns) + 1, 4) * columns);
    extent.style.height = `${Math.ceil(length / columns) * rowHeight}px`;
    const top = Math.max(0, Math.floor(element.scrollTop / rowHeight) - overscanRows);
    const bottom = Math.ceil((element.scrollTop + element.clientHeight) / rowHeight) + overscanRows;
    const [first, end] = [top * columns, Math.min(length, bottom * columns)];
    const range = `${first} ${end} ${columns}`;
    if (!force && range === drawn) return;
    drawn = range;
    Object.assign(cells.style, { top: `${top * rowHeight}px`, gridAutoRows: `${rowHeight}px`, gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))` });
    fill(cells, Array.from({ length: Math.max(0, end - first) }, (_, i) => option(first + i)));
    element.setAttribute("aria-activedescendant", `${id}-${cursor}`);
    showing(first, Math.max(first, Math.min(end, count) - 1));
  }

  /** @param {number} index */
  function option(index) {
    if (index >= count) return div("slot free");
    const made = Object.assign(cell(index), { id: `${id}-${index}`, role: "option", ariaPosInSet: String(index + 1), ariaSetSize: String(count) });
    made.classList.toggle("cursor", index === cursor);
    made.addEventListener("click", () => choose((cursor = index)));
    return made;
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.altKey || event.metaKey || !count) return;
    const page = columns * Math.floor(element.clientHeight / rowHeight);
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, PageUp: -page, PageDown: page, Home: -count, End: count }[event.key];
    if (step !== undefined) {
      cursor = Math.max(0, Math.min(count - 1, cursor + step));
      const top = Math.floor(cursor / columns) * rowHeight;
      element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + rowHeight + 2 * extent.offsetTop - element.clientHeight));
      draw(true);
    } else if (event.key === "Enter" || event.key === " ") choose(cursor);
    else return;
    event.preventDefault();
  }

  const resizing = new ResizeObserver(() => requestAnimationFrame(() => draw()));
  resizing.observe(element);
  signal.addEventListener("abort", () => resizing.disconnect());
  return {
    element,
    /** @type {(cells: number, freeSlots: number) => void} */
    update(total, freeSlots) {
      [count, filler, cursor] = [total, freeSlots, Math.max(0, Math.min(cursor, total - 1))];
      draw(true);
    },
  };
}
