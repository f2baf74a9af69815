import { div, fill, h, span, svg } from "../lib/dom.js";
import { compact, moment, number } from "../lib/format.js";

const height = 190;
const margin = { top: 12, right: 14, bottom: 26, left: 52 };
const clock = new Intl.DateTimeFormat("en", { timeStyle: "short" });
const seconds = new Intl.DateTimeFormat("en", { timeStyle: "medium" });
const calendar = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
const day = 86_400_000;

/**
 * Round values from zero to at least `most`.
 * @param {number} most
 */
function ticks(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 4) / 4));
  const step = unit * ([1, 2, 5].find((factor) => most / (unit * factor) <= 4) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => i * step);
}

/** @typedef {{time: number, value: bigint}} Point */

/** @type {(points: Point[], width: number, point: (point: Point) => void) => SVGElement} */
function plot(points, width, pointAt) {
  const [start, end] = [points[0].time, points[points.length - 1].time];
  const levels = ticks(Math.max(...points.map(({ value }) => Number(value))));
  const [right, floor] = [width - margin.right, height - margin.bottom];
  /** @param {number} time */
  const x = (time) => margin.left + (right - margin.left) * (end === start ? 0.5 : (time - start) / (end - start));
  /** @param {number | bigint} value */
  const y = (value) => floor - ((floor - margin.top) * Number(value)) / levels[levels.length - 1];
  const line = points.map(({ time, value }) => `${x(time)},${y(value)}`).join(" ");
  const dates = end - start > day ? calendar : end - start > 600_000 ? clock : seconds;
  return svg("svg", { width, height },
    levels.flatMap((level) => [
      svg("line", { x1: margin.left, x2: right, y1: y(level), y2: y(level) }),
      svg("text", { x: margin.left - 8, y: y(level) + 4, "text-anchor": "end" }, compact(level)),
    ]),
    svg("text", { x: x(start), y: height - 6, "text-anchor": end > start ? "start" : "middle" }, dates.format(start)),
    end > start && svg("text", { x: right, y: height - 6, "text-anchor": "end" }, dates.format(end)),
    svg("polygon", { points: `${x(start)},${floor} ${line} ${x(end)},${floor}` }),
    svg("polyline", { points: line }),
    points.map((point) => svg("circle", {
      cx: x(point.time), cy: y(point.value), r: 4, tabindex: 0, role: "img", "aria-label": `${moment(point.time)}: ${number(point.value)}`,
      onpointerenter: () => pointAt(point), onfocus: () => pointAt(point),
    })));
}

/**
 * One value over time, from zero up. Pointing at a dot, or tabbing to it, reads it out.
 * @type {(label: string, points: Point[]) => HTMLElement}
 */
export function lineChart(label, points) {
  const [canvas, readout] = [div("canvas"), h("figcaption", { class: "muted" })];
  /** @param {Point} point */
  const read = ({ time, value }) => fill(readout, h("strong", {}, number(value)), ` on ${moment(time)}`);
  read(points[points.length - 1]);
  new ResizeObserver(() => canvas.clientWidth && fill(canvas, plot(points, canvas.clientWidth, read))).observe(canvas);
  return h("figure", { class: "chart", "aria-label": label }, readout, canvas);
}

/**
 * A share, as a bar beside its figure.
 * @type {(fraction: number, text: string) => HTMLElement}
 */
export const bar = (fraction, text) => div("bar", h("progress", { value: fraction, max: 1, "aria-hidden": "true" }), span("", text));
