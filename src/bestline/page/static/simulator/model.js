/** The simulator's state, and every change to it. There is no DOM here. */

/** @import { Point } from "../common/chart.js" */
/** @import { Presets, State, Tab } from "./types.js" */

/** @type {Tab[]} */
export const TABS = ["fit", "sweep", "residuals", "sampling"];
export const SWITCHES = /** @type {const} */ (["theil_sen", "residuals", "squares", "best_line"]);
export const SEEDS = 1_000_000_000;
export const FARTHEST = 1_000_000;
/** A drawn point's id is its position in the sample. Added points have these ids. */
export const ADDED = { first: 500, last: 699 };

/**
 * @param {Presets} presets
 * @param {string} [preset]
 * @returns {State}
 */
export const opening = (presets, preset = "line") => ({
  preset,
  ...presets[preset],
  seed: 6,
  edits: {},
  tab: "fit",
  manual_slope: 0,
  manual_intercept: null,
  theil_sen: false,
  residuals: true,
  squares: true,
  best_line: true,
});

/**
 * @param {State} state
 * @param {Presets} presets
 * @param {string} preset
 * @returns {State}
 */
export function choosePreset(state, presets, preset) {
  const afresh = { edits: {}, manual_slope: 0, manual_intercept: null };
  return { ...state, ...afresh, ...presets[preset], preset };
}

/**
 * @param {State} state
 * @param {number} chance from 0 up to 1
 * @returns {State}
 */
export const newSample = (state, chance) => ({
  ...state,
  seed: Math.floor(chance * SEEDS),
  edits: {},
});

/** @param {number} value */
const tidy = (value) => Number(Math.min(Math.max(value, -FARTHEST), FARTHEST).toFixed(3));

/**
 * @param {State} state
 * @param {number} id
 * @param {Point} to
 * @returns {State}
 */
export const placePoint = (state, id, to) => ({
  ...state,
  edits: { ...state.edits, [id]: [tidy(to.x), tidy(to.y)] },
});

/**
 * @param {State} state
 * @param {number} id
 * @returns {State}
 */
export function removePoint(state, id) {
  const edits = { ...state.edits, [id]: null };
  if (id >= ADDED.first) delete edits[id];
  return { ...state, edits };
}

/**
 * Return an id for one more point, or null if there is no room.
 * @param {State} state
 */
export function freeId(state) {
  for (let id = ADDED.first; id <= ADDED.last; id++) if (!(id in state.edits)) return id;
  return null;
}
