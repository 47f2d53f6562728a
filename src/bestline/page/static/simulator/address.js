/** The state as the query of an address, and back. Anyone can write a link, so all is checked. */
import { ADDED, FARTHEST, opening, SEEDS, SWITCHES, TABS } from "./model.js";

/** @import { Linked, Presets } from "./types.js" */

const STEEPEST = 1e18;

/**
 * The least and most of each number, and how many steps make 1 if it moves in steps.
 * @param {Presets[string]} sliders
 */
const numbers = ({ slope, noise, n }) =>
  /** @type {const} */ ([
    ["slope", slope[0], slope[2], 20],
    ["noise", noise[0], noise[2], 20],
    ["n", n[0], n[2], 1],
    ["seed", 0, SEEDS - 1, 1],
    ["manual_slope", -STEEPEST, STEEPEST, 0],
    ["manual_intercept", -STEEPEST, STEEPEST, 0],
    ["reach", 1 / FARTHEST, FARTHEST, 0],
  ]);

/** @param {string | null | undefined} text */
const numberIn = (text) => (text?.trim() ? Number(text) : Number.NaN);

/**
 * What is missing or makes no sense keeps its opening value, and a number out of range is clamped.
 * @param {string} query
 * @param {Presets} presets
 * @returns {Linked}
 */
export function linkedFrom(query, presets) {
  const given = new URLSearchParams(query);
  const preset = Object.keys(presets).find((name) => name === given.get("preset"));
  const state = opening(presets, preset);
  state.tab = TABS.find((tab) => tab === given.get("tab")) ?? state.tab;
  for (const [name, least, most, steps] of numbers(presets[state.preset])) {
    const value = Math.min(Math.max(numberIn(given.get(name)), least), most);
    if (!Number.isNaN(value)) state[name] = steps ? Math.round(value * steps) / steps : value;
  }
  for (const name of SWITCHES) if (given.has(name)) state[name] = given.get(name) === "true";
  for (const edit of given.get("edits")?.split("*") ?? []) {
    const [id, ...to] = edit.split("_").map(numberIn);
    if (!(Number.isInteger(id) && id >= 0 && id <= ADDED.last)) continue;
    if (to.length === 0) state.edits[id] = null;
    if (to.length === 2 && to.every((value) => Math.abs(value) <= FARTHEST)) {
      state.edits[id] = [to[0], to[1]];
    }
  }
  return state;
}

/**
 * The sliders and the seed are always written, and the rest only once changed.
 * @param {Linked} state
 * @param {Presets} presets
 */
export function queryOf(state, presets) {
  const always = ["preset", "slope", "noise", "n", "seed"];
  const now = new Map(Object.entries(state));
  const query = new URLSearchParams();
  for (const [name, usual] of Object.entries(opening(presets))) {
    const isWritten = always.includes(name) || (name !== "edits" && now.get(name) !== usual);
    if (isWritten) query.set(name, String(now.get(name)));
  }
  const written = Object.entries(state.edits).map(([id, to]) => [id, ...(to ?? [])].join("_"));
  if (written.length) query.set("edits", written.join("*"));
  return `?${query}`;
}
