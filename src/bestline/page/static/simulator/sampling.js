/** The Sampling tab: a histogram of slopes, and the first samples' intervals. */
import { shape } from "../common/chart.js";
import { curve, straight, uprights } from "../common/marks.js";
import { extent } from "../common/ticks.js";

/** @import { Chart } from "../common/chart.js" */
/** @import { Legend, Sampling } from "./types.js" */

const INTERVALS_SHOWN = 50;

/**
 * Hold a window about the true slope still, so that less noise is seen to narrow the picture.
 * @param {number[]} slopes
 * @param {number} truth
 */
function windowAbout(slopes, truth) {
  const needed = Math.max(...slopes.map((slope) => Math.abs(slope - truth)));
  const reach = Math.max(needed, Math.min(0.55, 5 * needed));
  return extent([truth - reach, truth + reach], 0.02);
}

/**
 * @param {Chart} chart
 * @param {Sampling} sampling
 */
function drawHistogram(chart, { edges, counts, expected, true_slope, texts }) {
  const top = Math.max(...counts, ...expected) * 1.08;
  const description = `Histogram of the fitted slopes: mean ${texts.mean}, SD ${texts.sd}`;
  chart.frame({
    x: windowAbout(edges, true_slope),
    y: [0, top],
    xLabel: "fitted slope",
    yLabel: "samples",
    description,
  });
  const bars = counts.map((count, k) => {
    const [x, y] = [chart.x(edges[k]), chart.y(count)];
    const size = { width: chart.x(edges[k + 1]) - x, height: Math.max(0, chart.y(0) - y) };
    return shape("rect", { class: "bar", x, y, ...size });
  });
  const middles = expected.map((_, k) => (edges[k] + edges[k + 1]) / 2);
  const theory = curve(chart, { x: middles, y: expected }, "parabola");
  chart.draw([...bars, theory, uprights(chart, [[true_slope, 0, top]], "truth")], []);
}

/**
 * @param {Chart} chart
 * @param {Sampling} sampling
 */
function drawIntervals(chart, { low, high, caught, true_slope, texts }) {
  /** @type {[number, number, number][]} */
  const spans = low.slice(0, INTERVALS_SHOWN).map((end, k) => [k + 1, end, high[k]]);
  chart.frame({
    x: [0, INTERVALS_SHOWN + 1],
    y: windowAbout(
      spans.flatMap((span) => span.slice(1)),
      true_slope,
    ),
    xLabel: `the first ${INTERVALS_SHOWN} samples`,
    yLabel: "95% interval of the slope",
    description: `Intervals of the slope: ${texts.caught} caught the truth`,
  });
  const [hits, misses] = [true, false].map((hit) => spans.filter((_, k) => caught[k] === hit));
  chart.draw(
    [
      uprights(chart, hits, "caught"),
      uprights(chart, misses, "missed", chart.em / 3),
      straight(chart, { slope: 0, intercept: true_slope }, "truth"),
    ],
    [],
  );
}

/**
 * @param {Chart[]} charts
 * @param {Sampling} sampling
 * @returns {Legend}
 */
export function drawSampling([first, second], sampling) {
  drawHistogram(first, sampling);
  drawIntervals(second, sampling);
  return [
    ["parabola", "Theory"],
    ["truth", "True slope β₁"],
    ["caught", "Caught it"],
    ["missed", "Missed it"],
  ];
}
