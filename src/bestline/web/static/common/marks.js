import { shape } from "./chart.js";

/** @import { Chart, Curve, Point } from "./chart.js" */
/** @typedef {{slope: number, intercept: number}} Line */

/**
 * @param {Line} line
 * @param {number} x
 */
export const heightAt = (line, x) => line.intercept + line.slope * x;

/**
 * @param {Chart} chart
 * @param {Curve} points those with no height, which JSON gives as null, are left out
 */
const corners = (chart, { x, y }) =>
  x.flatMap((at, k) => (Number.isFinite(y[k]) ? [`${chart.x(at)},${chart.y(y[k])}`] : []));

/**
 * @param {Chart} chart
 * @param {Curve} points
 * @param {string} style
 */
export const curve = (chart, points, style) =>
  shape("polyline", { class: `line ${style}`, points: corners(chart, points).join(" ") });

/**
 * Draw a line from one side of the chart to the other.
 * @param {Chart} chart
 * @param {Line} line
 * @param {string} style
 */
export function straight(chart, line, style) {
  const { x } = chart.ranges;
  return curve(chart, { x, y: x.map((at) => heightAt(line, at)) }, style);
}

/**
 * @param {Chart} chart
 * @param {number[]} x
 * @param {{low: number[], high: number[]}} ends
 */
export function band(chart, x, { low, high }) {
  const outline = [...corners(chart, { x, y: low }), ...corners(chart, { x, y: high }).reverse()];
  return shape("polygon", { class: "band", points: outline.join(" ") });
}

/**
 * Draw upright strokes, such as residuals. With a `cap` in pixels, they are error bars.
 * @param {Chart} chart
 * @param {[x: number, from: number, to: number][]} spans
 * @param {string} style
 */
export function uprights(chart, spans, style, cap = 0) {
  const strokes = spans.map(([x, ...ends]) => {
    const [at, [from, to]] = [chart.x(x), ends.map(chart.y)];
    const caps = cap ? [from, to].map((y) => `M${at - cap} ${y}h${2 * cap}`) : [];
    return `M${at} ${from}V${to}${caps.join("")}`;
  });
  return shape("path", { class: `line ${style}`, d: strokes.join("") });
}

/**
 * Draw a square on each residual, on the side away from the line.
 * @param {Chart} chart
 * @param {Point[]} points
 * @param {Line} line
 * @param {string} style
 */
export function squares(chart, points, line, style) {
  const boxes = points.map(({ x, y }) => {
    const [dot, foot] = [chart.y(y), chart.y(heightAt(line, x))];
    const side = Math.abs(dot - foot);
    const left = chart.x(x) - (dot < foot === line.slope >= 0 ? side : 0);
    return shape("rect", { x: left, y: Math.min(dot, foot), width: side, height: side });
  });
  const crowded = points.length > 60 ? "crowded" : "";
  return shape("g", { class: `squares ${style} ${crowded}` }, ...boxes);
}

/**
 * Mark a place that is not a point of the data.
 * @param {Chart} chart
 * @param {Point} at
 * @param {string} style
 */
export function diamond(chart, at, style) {
  const r = chart.em * 0.6;
  const d = `M${chart.x(at.x)} ${chart.y(at.y) - r}l${r} ${r} ${-r} ${r} ${-r} ${-r}z`;
  return shape("path", { class: `diamond ${style}`, d });
}

/**
 * Write beside a place, towards the middle of the chart.
 * @param {Chart} chart
 * @param {Point} at
 * @param {string} text
 */
export function label(chart, at, text) {
  const [x, y, { em, box }] = [chart.x(at.x), chart.y(at.y), chart];
  const half = text.length * em * 0.3;
  const inside = Math.min(Math.max(x, box.left + half), box.right - half);
  const above = y - box.top > 2 * em;
  return shape("text", { class: "label", x: inside, y: y + (above ? -1.1 : 1.7) * em }, text);
}
