/** The calculator's one state, and every change to it. It knows nothing of the DOM. */

/** @import { Attached, Data, Request, Settings, State } from "./types.js" */

const FURTHER_COLUMNS = ["w", "sigma", "x_sigma", "correlation"];
const OF_X = ["from", "to", "predict", "per", "x_name", "x_sigma", "date_format"];
const OF_Y = ["inverse", "new_point", "y_name", "w", "sigma"];
const OF_TABLE = ["x", "y", ...FURTHER_COLUMNS];
/** These name one table's rows and columns, or settle what its cells mean. */
const OF_DATA = [...OF_TABLE, "sheet", "exclude", "decimal", "date_format", "keep_all"];
/** @type {Record<string, string[]>} The settings that lose their meaning when another changes. */
const DEPENDENTS = {
  x: OF_X,
  y: OF_Y,
  weighting: ["w", "w_number", "new_point"],
  separator: OF_TABLE,
  header_line: OF_TABLE,
  across: [...OF_TABLE, "exclude"],
};

/**
 * @param {string} text
 * @param {Settings} settings
 * @param {string[]} layers
 * @returns {State}
 */
export const start = (text, settings = {}, layers = []) => ({
  text,
  basis: text,
  attached: null,
  settings,
  cleared: null,
  unit: "line",
  layers,
  showsLines: false,
});

/**
 * Return what Python is to be asked, or nothing if the data was refused or is still being read.
 * @param {State} state
 * @returns {Request | undefined}
 */
export function requestOf({ text, attached, settings, showsLines }) {
  const data = attached ? attached.data : { text };
  return data && { ...data, settings, lines: showsLines };
}

/** @param {Data} data */
const contentOf = (data) => ("text" in data ? data.text : data.file);

/** @type {(a?: Request, b?: Request) => boolean} */
export const isSameData = (a, b) => Boolean(a && b && contentOf(a) === contentOf(b));

/** @type {(a: Settings, b: Settings) => boolean} */
const isSameSettings = (a, b) => Object.keys({ ...a, ...b }).every((name) => a[name] === b[name]);

/** @type {(a?: Request, b?: Request) => boolean} */
export const isSame = (a, b) =>
  Boolean(
    a && b && isSameData(a, b) && a.lines === b.lines && isSameSettings(a.settings, b.settings),
  );

/**
 * Settings belong to their data, so other data starts with none. Some can be brought back.
 * @param {State} state
 * @returns {State}
 */
function afresh(state) {
  const others = Object.entries(state.settings).filter(([name]) => !OF_DATA.includes(name));
  const cleared = others.length ? Object.fromEntries(others) : null;
  return { ...state, basis: state.text, settings: {}, cleared, unit: "line" };
}

/**
 * Typing takes the place of anything attached.
 * @param {State} state
 * @param {string} text
 * @returns {State}
 */
export const type = (state, text) => ({
  ...(state.attached ? afresh(state) : state),
  attached: null,
  text,
});

/**
 * @param {State} state
 * @param {Omit<Attached, "before">} what
 * @returns {State}
 */
export function attach(state, what) {
  const { text, basis, settings } = state;
  const before = state.attached?.before ?? { text, basis, settings };
  return afresh({ ...state, text: "", attached: { ...what, before } });
}

/**
 * Give the attachment its data, or the reason why it has none.
 * @param {State} state
 * @param {Pick<Attached, "data" | "problem">} outcome
 * @returns {State}
 */
export const loaded = (state, outcome) => ({
  ...state,
  attached: state.attached && { ...state.attached, data: undefined, ...outcome },
});

/**
 * Go back to the typed points, with their own settings.
 * @param {State} state
 * @returns {State}
 */
export const detach = (state) => ({
  ...state,
  ...state.attached?.before,
  attached: null,
  cleared: null,
});

/**
 * Return the new number of each old line that is still there.
 * @param {string[]} old
 * @param {string[]} now
 */
function newNumbers(old, now) {
  /** @type {Map<string, number[]>} */
  const places = new Map(now.map((line) => [line, []]));
  for (let number = now.length; number; number--) places.get(now[number - 1])?.push(number);
  return old.map((line) => (line ? places.get(line)?.pop() : undefined));
}

/**
 * Take the box's text as the data. It is the same data, edited, if half of its lines are still
 * there. The numbers of lines then follow them, and a line that was edited is no longer left out.
 * @param {State} state
 * @returns {State}
 */
export function commit(state) {
  if (state.text === state.basis) return state;
  const [old, now] = [state.basis, state.text].map((text) =>
    text.split("\n").map((line) => line.trim()),
  );
  const numbers = newNumbers(old, now);
  if (2 * numbers.filter(Boolean).length < old.filter(Boolean).length) return afresh(state);

  const spans = state.unit === "line" ? spansIn(state.settings.exclude) : [];
  const moved = numbers.filter((to, k) => to && spans.some(holds(k + 1)));
  const header = Number(state.settings.header_line);
  const settings = merged(state.settings, {
    exclude: written(moved.map((to) => [Number(to), Number(to)])),
    ...(header > 0 && { header_line: String(numbers[header - 1] ?? header) }),
  });
  return { ...state, basis: state.text, settings, cleared: null };
}

/** @type {(settings: Settings, changes: Settings) => Settings} */
const merged = (settings, changes) =>
  Object.fromEntries(Object.entries({ ...settings, ...changes }).filter(([, text]) => text));

/**
 * @param {State} before
 * @param {Settings} changes
 * @returns {State}
 */
export function set(before, changes) {
  const state = commit(before);
  const changed = Object.keys(changes).filter(
    (name) => changes[name] !== (state.settings[name] ?? ""),
  );
  if (changed.includes("sheet")) return { ...afresh(state), settings: merged({}, changes) };
  const lost = changed.flatMap((name) => DEPENDENTS[name] ?? []).map((name) => [name, ""]);
  const settings = merged(state.settings, { ...Object.fromEntries(lost), ...changes });
  return { ...state, settings, cleared: changed.length ? null : state.cleared };
}

/**
 * Choose x or y. The other stays as it is shown, unless the two change places.
 * @param {State} state
 * @param {"x" | "y"} axis
 * @param {string} column
 * @param {Settings} taken the columns that are shown
 */
export function pick(state, axis, column, { x = "", y = "" }) {
  const settings = { ...merged({}, { x, y }), ...state.settings };
  const other = axis === "x" ? "y" : "x";
  const swap = settings[other] === column && { [other]: settings[axis] ?? "" };
  return set({ ...state, settings }, { [axis]: column, ...swap });
}

/**
 * Bring back the settings that new data cleared.
 * @param {State} state
 * @returns {State}
 */
export const restore = (state) => ({
  ...state,
  settings: { ...state.cleared, ...state.settings },
  cleared: null,
});

/** Read "7, 40-55". Python has the last word on whether it is well written. */
const spansIn = (text = "") =>
  [...text.matchAll(/(\d+)(?: ?[-–] ?(\d+))?/g)].map(([, first, last]) => [
    +first,
    +(last ?? first),
  ]);

/** @type {(number: number) => (span: number[]) => boolean} */
const holds =
  (number) =>
  ([first, last]) =>
    first <= number && number <= last;

/** @param {number[][]} spans */
function written(spans) {
  /** @type {number[][]} */
  const runs = [];
  for (const [first, last] of spans.toSorted((a, b) => a[0] - b[0])) {
    const run = runs.at(-1);
    if (run && first <= run[1] + 1) run[1] = Math.max(run[1], last);
    else runs.push([first, last]);
  }
  return runs.map(([first, last]) => (first < last ? `${first}-${last}` : first)).join(", ");
}

/** @type {(state: State, number: number) => boolean} */
export const isLeftOut = (state, number) => spansIn(state.settings.exclude).some(holds(number));

/**
 * Leave a row out, or put it back.
 * @param {State} state
 * @param {number} number
 */
export function switchRow(state, number) {
  const spans = spansIn(state.settings.exclude);
  const without = spans
    .flatMap(([first, last]) => [
      [first, Math.min(last, number - 1)],
      [Math.max(first, number + 1), last],
    ])
    .filter(([first, last]) => first <= last);
  return set(state, {
    exclude: written(isLeftOut(state, number) ? without : [...spans, [number, number]]),
  });
}
