import { band, curve, diamond, label, uprights } from "../common/marks.js";
import { extent } from "../common/ticks.js";
import { input } from "./view.js";

/** @import { Chart } from "../common/chart.js" */
/** @import { Result } from "./types.js" */

/**
 * @param {Chart} chart
 * @param {Result} result
 */
export function drawPlot(chart, { picture, prediction, equation }) {
  const { x, y, fitted, sigma, line } = picture;
  const [confidence, limits] = ["show-confidence", "show-prediction"].map((id, k) => {
    input(id).disabled = !picture.bands[k];
    return input(id).checked ? picture.bands[k] : undefined;
  });
  /** @type {[number, number, number][]} */
  const bars = (sigma ?? []).map((size, k) => [x[k], y[k] - size, y[k] + size]);
  /** @type {[number, number, number][]} */
  const gaps = x.map((at, k) => [at, y[k], fitted[k]]);
  const at = prediction?.at && { x: prediction.at[0], y: prediction.at[1] };
  const reach = [confidence, limits].flatMap((ends) => (ends ? [...ends.low, ...ends.high] : []));

  chart.frame({
    x: extent([...line.x, ...(at ? [at.x] : [])]),
    y: extent([...y, ...line.y, ...reach, ...bars.flatMap((bar) => bar.slice(1)), at?.y ?? y[0]]),
    xLabel: picture.x_label,
    yLabel: picture.y_label,
    isDate: picture.is_date,
    description: `Scatter plot with the line ${equation}`,
  });
  const fittedLine = curve(chart, line, "fitted");
  const isCrowded = x.length > 250;
  chart.draw(
    [
      confidence && band(chart, line.x, confidence),
      limits && curve(chart, { x: line.x, y: limits.low }, "limits"),
      limits && curve(chart, { x: line.x, y: limits.high }, "limits"),
      input("show-residuals").checked && uprights(chart, gaps, "residual"),
      sigma && uprights(chart, bars, "error-bars", chart.em / 4),
      at && curve(chart, { x: [line.x[0], at.x], y: [line.y[0], at.y] }, "onward"),
      !isCrowded && fittedLine,
    ],
    x.map((across, k) => ({ x: across, y: y[k] })),
    [
      isCrowded && fittedLine,
      at && diamond(chart, at, "other"),
      at && label(chart, at, "predicted"),
    ],
  );
}
