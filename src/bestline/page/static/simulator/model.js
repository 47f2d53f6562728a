/** The simulator's state, and every change to it. There is no DOM here. */

/** @import { Point } from "../common/chart.js" */
/** @import { Data, Dot, Linked, Presets, Settings, State, Tab } from "./types.js" */

/** @type {Tab[]} */
export const TABS = ["fit", "sweep", "residuals", "sampling"];
export const SWITCHES = /** @type {const} */ (["theil_sen", "residuals", "squares", "best_line"]);
export const SEEDS = 1_000_000_000;
export const FARTHEST = 1_000_000;
/** A drawn point's id is its position in the sample. Added points have these ids. */
export const ADDED = { first: 500, last: 699 };
const MOST_UNDONE = 200;
/** What suited one preset would not suit the next. */
const AFRESH = { manual_slope: 0, manual_intercept: null, reach: null };

/**
 * @param {Presets} presets
 * @param {string} preset
 */
function slidersOf(presets, preset) {
  const { slope, noise, n } = presets[preset];
  return { preset, slope: slope[1], noise: noise[1], n: n[1] };
}

/**
 * @param {Presets} presets
 * @param {string} [preset]
 * @returns {Linked}
 */
export const opening = (presets, preset = "line") => ({
  ...slidersOf(presets, preset),
  seed: 6,
  edits: {},
  tab: "fit",
  ...AFRESH,
  theil_sen: false,
  residuals: true,
  squares: true,
  best_line: true,
});

/** @type {(linked: Linked) => State} */
export const start = (linked) => ({
  ...linked,
  chosen: null,
  past: [],
  future: [],
  isHeld: false,
  isMidStep: false,
});

/** @type {(state: Data) => Data} */
const dataOf = ({ preset, slope, noise, n, seed, edits }) => ({
  preset,
  slope,
  noise,
  n,
  seed,
  edits,
});

/** @type {(state: State) => Settings} */
export function settingsOf(state) {
  const { tab, manual_slope, manual_intercept, theil_sen } = state;
  return { ...dataOf(state), tab, manual_slope, manual_intercept, theil_sen };
}

/** @type {(a: object, b: object) => boolean} */
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/**
 * Each change to the data is a step to undo, and all those of one drag or held key make one step.
 * @param {State} state
 * @param {Partial<State>} changes
 * @returns {State}
 */
export function change(state, changes) {
  const next = { ...state, ...changes };
  if (isSame(dataOf(state), dataOf(next))) return next;
  const past = state.isMidStep ? state.past : [...state.past, dataOf(state)].slice(-MOST_UNDONE);
  return { ...next, past, future: [], isMidStep: state.isHeld };
}

/** @type {(state: State) => State} */
export const letGo = (state) => ({ ...state, isHeld: false, isMidStep: false });

/**
 * Undo a step from the past, or redo one from the future.
 * @param {State} state
 * @param {"past" | "future"} from
 * @returns {State}
 */
export function revisit(state, from) {
  const data = state[from].at(-1);
  const to = from === "past" ? "future" : "past";
  if (!data) return state;
  return {
    ...state,
    ...(data.preset === state.preset ? {} : AFRESH),
    ...data,
    [from]: state[from].slice(0, -1),
    [to]: [...state[to], dataOf(state)],
    isMidStep: false,
  };
}

/** @type {(state: State, presets: Presets, preset: string) => State} */
export const choosePreset = (state, presets, preset) =>
  change(state, { ...slidersOf(presets, preset), ...AFRESH, edits: {}, chosen: null });

/**
 * @param {State} state
 * @param {number} chance from 0 up to 1
 */
export const newSample = (state, chance) =>
  change(state, { seed: Math.floor(chance * SEEDS), edits: {}, chosen: null });

/** @param {number} value */
const tidy = (value) => Number(Math.min(Math.max(value, -FARTHEST), FARTHEST).toFixed(3));

/** @type {(state: State, id: number, to: Point) => State} */
export const placePoint = (state, id, to) =>
  change(state, { chosen: id, edits: { ...state.edits, [id]: [tidy(to.x), tidy(to.y)] } });

/**
 * @param {State} state
 * @param {Dot} dot where it was last drawn, which is out of date if keys come faster than replies
 * @param {Point} by
 */
export function nudgePoint(state, dot, by) {
  const [x, y] = state.edits[dot.id] ?? [dot.x, dot.y];
  return placePoint(state, dot.id, { x: x + by.x, y: y + by.y });
}

/**
 * Add a point, if there is room for one more.
 * @param {State} state
 * @param {Point} at
 */
export function addPoint(state, at) {
  for (let id = ADDED.first; id <= ADDED.last; id++) {
    if (!(id in state.edits)) return placePoint(state, id, at);
  }
  return state;
}

/**
 * @param {State} state
 * @param {number} id
 * @param {number | null} [chosen] the point to choose in its place
 */
export function removePoint(state, id, chosen = null) {
  const edits = { ...state.edits, [id]: null };
  if (id >= ADDED.first) delete edits[id];
  return change(state, { edits, chosen });
}

/**
 * Return the id of the point beside the chosen one, going round at the ends.
 * @param {State} state
 * @param {Dot[]} dots
 * @param {number} turn 1 for the next point to the right, and -1 for the next to the left
 */
export function neighbour({ edits, chosen }, dots, turn) {
  const row = dots.filter(({ id }) => edits[id] !== null).sort((a, b) => a.x - b.x);
  const index = row.findIndex(({ id }) => id === chosen);
  return row.at((index + turn) % row.length)?.id ?? null;
}

/**
 * Move a slider by a hundredth of its length, but never over the best value: with little noise,
 * the steps on both sides of it would be far above the least RSS.
 * @param {number} value
 * @param {number} direction 1 or -1
 * @param {[number, number]} limits
 * @param {number} best
 */
export function stepped(value, direction, [least, most], best) {
  const to = Number((value + (direction * (most - least)) / 100).toFixed(2));
  const isAtBest = Math.abs(value - best) < 1e-12 * (most - least); // a slider drops some digits
  return !isAtBest && (value - best) * (to - best) < 0 ? best : to;
}
