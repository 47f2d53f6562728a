/** @typedef {[number, number]} Range */
/** @typedef {{at: number, text: string}} Tick */

const DAY = 86_400_000;

/**
 * Return the range that holds the values, with a margin as a share of its width.
 * @param {number[]} values
 * @returns {Range}
 */
export function extent(values, margin = 0.06) {
  const finite = values.filter(Number.isFinite);
  const [low, high] = [Math.min(...finite), Math.max(...finite)];
  const size = Math.max(Math.abs(low), Math.abs(high));
  const room = high - low > size * 1e-15 ? (high - low) * margin : size / 10 || 1;
  return [low - room, high + room];
}

/**
 * Return 1, 2 or 5 times a power of ten, near the rough step.
 * @param {number} rough
 */
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power * 1.42 >= rough) ?? 10);
}

/**
 * @param {Range} range
 * @param {number} step
 */
function multiples([low, high], step) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step);
}

/**
 * @param {Range} range
 * @param {number} count roughly how many
 * @returns {Tick[]}
 */
export function numberTicks(range, count) {
  const step = roundStep((range[1] - range[0]) / count);
  const place = Math.floor(Math.log10(step * 1.01));
  const top = Math.floor(Math.log10(Math.max(...range.map(Math.abs))));
  const isPlain = (top < 7 || (place < 5 && top < 16)) && top > -5 && place > -16;
  /** @param {number} at */
  const write = (at) =>
    isPlain
      ? at.toFixed(Math.max(0, -place))
      : Number(at.toPrecision(Math.min(17, Math.max(1, top - place + 1)))).toExponential();
  return multiples(range, step).map((at) => ({
    at,
    text: at ? write(at).replace("+", "").replaceAll("-", "−") : "0",
  }));
}

/**
 * Return ticks for a range of logs, at round values of the originals.
 * @param {Range} range
 * @param {number} count
 * @param {number} logOfBase
 * @returns {Tick[]}
 */
export function logTicks(range, count, logOfBase) {
  const [low, high] = range.map((end) => (end * logOfBase) / Math.LN10); // in powers of ten
  if (high - low < 1) {
    const ticks = numberTicks([10 ** low, 10 ** high], count);
    return ticks.map(({ at, text }) => ({ at: Math.log(at) / logOfBase, text }));
  }
  const each = count / (high - low);
  const digits = each > 2 ? [1, 2, 5] : each > 1.4 ? [1, 3] : [1];
  return multiples([low - 1, high], Math.max(1, Math.round(1 / each)))
    .flatMap((power) => digits.map((digit) => ({ digit, power, log: power + Math.log10(digit) })))
    .filter(({ log }) => low <= log && log <= high)
    .map(({ digit, power, log }) => ({
      at: (log * Math.LN10) / logOfBase,
      text:
        low > -5 && high < 7
          ? String(Number(`${digit}e${power}`))
          : `${digit}e${power}`.replace("-", "−"),
    }));
}

const CLOCK_STEPS = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200];
const DAY_STEPS = [1, 2, 7, 14];

/**
 * Return a round step in days, and where to cut an ISO time so that it just shows that step.
 * @param {number} rough in days
 */
function timeStep(rough) {
  const steps = [...CLOCK_STEPS.map((seconds) => seconds / 86_400), ...DAY_STEPS];
  const seconds = rough * 86_400;
  const step = seconds < 0.5 ? roundStep(seconds) / 86_400 : (steps.find((s) => s >= rough) ?? 14);
  const end = seconds < 0.5 ? -1 : seconds <= 30 ? -5 : -8;
  return { step, end };
}

/**
 * Return ticks in hours and minutes, which go on past 24:00 and below zero.
 * @param {Range} range in days
 * @param {number} count
 * @returns {Tick[]}
 */
export function clockTicks(range, count) {
  const { step, end } = timeStep((range[1] - range[0]) / count);
  return multiples(range, step).map((at) => {
    const time = new Date(Math.round(Math.abs(at) * DAY));
    const hours = String(Math.floor(+time / (DAY / 24))).padStart(2, "0");
    return { at, text: `${at < 0 ? "−" : ""}${hours}${time.toISOString().slice(13, end)}` };
  });
}

/**
 * Return ticks at whole years, months, days or times of day, in UTC.
 * @param {Range} range in days since 1970
 * @param {number} count
 * @returns {Tick[]}
 */
export function dateTicks(range, count) {
  const rough = (range[1] - range[0]) / count;
  if (rough > 14) return monthTicks(range, rough / 30.44);
  const { step, end } = timeStep(rough);
  return multiples(range, step).map((at) => {
    const [date, time] = new Date(Math.round(at * DAY)).toISOString().split("T");
    return { at, text: time === "00:00:00.000Z" ? date : time.slice(0, end) };
  });
}

/**
 * @param {Range} range in days since 1970
 * @param {number} rough in months
 */
function monthTicks(range, rough) {
  const step = [1, 2, 3, 6, 12].find((months) => months >= rough) ?? 12 * roundStep(rough / 12);
  const [low, high] = range.map((days) => new Date(days * DAY));
  /** @param {Date} date */
  const months = (date) => date.getUTCFullYear() * 12 + date.getUTCMonth();
  return multiples([months(low) + 1, months(high)], step).map((month) => {
    const date = new Date(new Date(0).setUTCFullYear(0, month));
    const name = date.toLocaleString("en", { month: "short", timeZone: "UTC" });
    return { at: +date / DAY, text: `${step < 12 ? name : ""} ${date.getUTCFullYear()}`.trim() };
  });
}
