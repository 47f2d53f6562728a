/** The Fit, Slope Sweep and Residuals tabs. Each draws its charts and returns its legend. */
import {
  caption,
  curve,
  diamond,
  heightAt,
  label,
  squares,
  straight,
  uprights,
} from "../common/marks.js";
import { extent } from "../common/ticks.js";

/** @import { Axes, Chart, Point } from "../common/chart.js" */
/** @import { Line } from "../common/marks.js" */
/** @import { Legend, Scene, State, Sweep } from "./types.js" */

/**
 * The axes always take in a fixed window, or a change of slope would only relabel them.
 * They follow the sample as it was drawn, so an edit moves them only if it lies beyond them.
 * @param {Scene} scene
 * @param {State} state
 * @returns {Axes}
 */
function axesOf({ points, unedited, fit, x_label, y_label, truth }, { preset }) {
  const x = truth ? [0, 10] : [3, 19];
  const y = preset === "study" ? [30, 100] : truth ? [-1, 15] : [3, 13];
  return {
    x: extent([...extent(x, 0.04), ...points.map((point) => point.x)], 0),
    y: extent([...extent([...y, ...unedited], 0.05), ...points.map((point) => point.y)], 0),
    xLabel: x_label,
    yLabel: y_label,
    description: `Scatter plot${fit ? ` with the line ${fit.equation}` : ""}`,
  };
}

/**
 * @param {Scene} scene
 * @param {import("../common/view.js").Readouts} readouts
 */
const shortEquation = ({ x_label, y_label }, { slope, intercept }) =>
  `${y_label} = ${slope.text} ${x_label} + ${intercept.text}`.replace("+ −", "− ");

/**
 * @param {Chart} chart
 * @param {Point[]} points
 * @param {Line} line
 * @param {string} style
 */
const residualsTo = (chart, points, line, style) =>
  uprights(
    chart,
    points.map(({ x, y }) => [x, y, heightAt(line, x)]),
    `residual ${style}`,
  );

/**
 * @param {Chart} chart
 * @param {Scene} scene
 * @param {State} state
 * @param {Partial<Axes> | null} held
 * @returns {Legend}
 */
export function drawFit(chart, scene, state, held) {
  const { points, truth, fit } = scene;
  chart.frame({ ...axesOf(scene, state), ...held });
  const stray = fit?.without && points.find(({ id }) => id === 0);
  const lines = [
    truth && curve(chart, truth, "truth"),
    fit?.without && straight(chart, fit.without, "without"),
    fit?.theil_sen && straight(chart, fit.theil_sen, "other dotted"),
    fit && straight(chart, fit.line, "fitted"),
  ];
  const isCrowded = points.length > 100;
  chart.draw(
    [
      fit && state.squares && squares(chart, points, fit.line, "fitted"),
      fit && state.residuals && residualsTo(chart, points, fit.line, ""),
      ...(isCrowded ? [] : lines),
    ],
    points,
    [
      ...(isCrowded ? lines : []),
      fit && diamond(chart, fit.mean, "mean"),
      fit && caption(chart, fit.line.slope, shortEquation(scene, fit.readouts)),
      stray && label(chart, stray, "outlier"),
    ],
  );
  return [
    fit && ["fitted", "Fitted line"],
    truth && ["truth", state.preset === "curved" ? "True curve" : "True line"],
    fit?.without && ["without", "Without the outlier"],
    fit?.theil_sen && ["other dotted", "Theil–Sen"],
    fit && ["diamond mean", "Mean point"],
  ];
}

/**
 * @param {Chart[]} charts
 * @param {Scene} scene
 * @param {State} state
 * @param {Sweep} sweep
 * @returns {Legend}
 */
export function drawSweep([chart, second], scene, state, sweep) {
  const [{ points, fit }, { best_line }] = [scene, state];
  if (!fit) return [];
  chart.frame({ ...axesOf(scene, state), description: "Scatter plot with your line" });
  chart.draw(
    [
      squares(chart, points, sweep.line, "other"),
      residualsTo(chart, points, sweep.line, "other"),
      best_line && straight(chart, fit.line, "fitted faint"),
    ],
    points,
    [straight(chart, sweep.line, "other manual"), diamond(chart, fit.mean, "mean")],
  );

  const top = Math.max(...sweep.curve.y, sweep.rss) * 1.05;
  second.frame({
    x: extent(sweep.slopes, 0.04),
    y: [-top * 0.12, top],
    xLabel: "slope",
    yLabel: "RSS",
    description: best_line
      ? `A parabola of RSS against slope, least at ${fit.readouts.slope.text}`
      : "Your line’s RSS, above the least that there can be",
  });
  // The parabolas would give the best slope away, so they are hidden with the best line.
  const [least, yours] = [
    { x: fit.line.slope, y: sweep.least_rss },
    { x: sweep.line.slope, y: sweep.rss },
  ];
  second.draw(
    [
      straight(second, { slope: 0, intercept: least.y }, "onward"),
      uprights(second, [[yours.x, -top, yours.y]], "residual other"),
      best_line && curve(second, sweep.curve, "parabola"),
      best_line && sweep.free_curve && curve(second, sweep.free_curve, "other dotted"),
    ],
    [],
    [
      best_line && diamond(second, least, "fitted"),
      diamond(second, yours, "other"),
      best_line && label(second, least, "minimum"),
    ],
  );
  return [
    ["other manual", "Your line"],
    best_line && ["fitted faint", "Best line"],
    ["diamond mean", "Mean point"],
    best_line ? ["parabola", "RSS through the mean point"] : ["onward", "Least RSS"],
    best_line && sweep.free_curve && ["other dotted", "RSS with your intercept"],
  ];
}

/**
 * @param {Chart} chart
 * @param {Scene} scene
 * @param {State} state
 * @param {number[]} residuals
 * @returns {Legend}
 */
export function drawResiduals(chart, scene, state, residuals) {
  const points = scene.points.map(({ x }, k) => ({ x, y: residuals[k] }));
  const reach = Math.max(2, ...residuals.map(Math.abs));
  const description = `Residuals against ${scene.x_label}`;
  const level = { slope: 0, intercept: 0 };
  chart.frame({
    ...axesOf(scene, state),
    y: extent([-reach, reach]),
    yLabel: "residual",
    description,
  });
  chart.draw([residualsTo(chart, points, level, ""), straight(chart, level, "fitted")], points);
  return [
    ["fitted", "Fitted line, laid flat"],
    ["residual", "Residual, y − ŷ"],
  ];
}
