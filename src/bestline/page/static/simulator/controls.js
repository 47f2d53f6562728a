/** The simulator's sliders, switches and tabs: what they do to the state, and how they show it. */
import { set } from "../common/chart.js";
import {
  change,
  choosePreset,
  letGo,
  newSample,
  revisit,
  SWITCHES,
  stepped,
  TABS,
} from "./model.js";
import { button, element, input, root, select, write } from "./view.js";

/** @import { Presets, Scene, State, Store } from "./types.js" */

const MODEL_SLIDERS = /** @type {const} */ (["slope", "noise", "n"]);
const MANUAL_SLIDERS = /** @type {const} */ ([
  ["manual_slope", "slopes", "slope"],
  ["manual_intercept", "intercepts", "intercept"],
]);
const SLIDERS = [...MODEL_SLIDERS, ...MANUAL_SLIDERS.map(([name]) => name)];
/** @type {Record<string, number>} */
const DIRECTIONS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/** @type {Presets} */
export const PRESETS = Object.fromEntries(
  [...select("preset").options].map((o) => [o.value, JSON.parse(o.dataset.sliders ?? "")]),
);

/** @type {(id: string, act: () => void) => void} */
const onClick = (id, act) => button(id).addEventListener("click", act);

/**
 * A button that is truly disabled would drop the focus. These all do nothing when out of use.
 * @param {string} id
 * @param {unknown} isOn
 */
export const enable = (id, isOn) => button(id).setAttribute("aria-disabled", String(!isOn));

/** @param {Store} store */
export function watchControls(store) {
  const { state, scene, update } = store;
  /** @param {Partial<State>} changes */
  const alter = (changes) => update(change(state(), changes));
  for (const name of SLIDERS) {
    input(name).addEventListener("input", () => alter({ [name]: input(name).valueAsNumber }));
  }
  for (const [name, limits, best] of MANUAL_SLIDERS) {
    input(name).addEventListener("keydown", (event) => {
      const [direction, fit] = [DIRECTIONS[event.key], scene()?.fit];
      if (!(direction && fit?.sweep) || event.altKey || event.metaKey) return;
      event.preventDefault();
      const slider = input(name);
      slider.valueAsNumber = stepped(
        slider.valueAsNumber,
        direction,
        fit.sweep[limits],
        fit.line[best],
      );
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
  for (const name of SWITCHES) {
    input(name).addEventListener("change", () => alter({ [name]: input(name).checked }));
  }
  select("preset").addEventListener("change", () =>
    update(choosePreset(state(), PRESETS, select("preset").value)),
  );
  input("free").addEventListener("change", () => {
    const now = scene()?.fit?.sweep?.line.intercept ?? 0;
    alter({ manual_intercept: input("free").checked ? now : null });
  });
  onClick("resample", () => update(newSample(state(), Math.random())));
  onClick("unedit", () => alter({ edits: {} }));
  onClick("rescale", () => alter({ reach: null }));
  onClick("snap", () => {
    const best = scene()?.fit?.line;
    const manual_intercept = best && input("free").checked ? best.intercept : null;
    if (best) alter({ manual_slope: best.slope, manual_intercept });
  });

  TABS.forEach((tab, k) => {
    onClick(`tab-${tab}`, () => alter({ tab }));
    button(`tab-${tab}`).addEventListener("keydown", (event) => {
      const to = { ArrowLeft: k - 1, ArrowRight: k + 1, Home: 0, End: -1 }[event.key];
      if (to === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      const next = button(`tab-${TABS.at(to % TABS.length)}`);
      next.click();
      next.focus();
    });
  });
  watchSteps(store);
}

/**
 * Undo and redo, and tell the state while a pointer or a key is held on something that moves.
 * @param {Store} store
 */
function watchSteps({ state, update, hold }) {
  onClick("undo", () => update(revisit(state(), "past")));
  onClick("redo", () => update(revisit(state(), "future")));
  addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
    if (!root.isConnected || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    update(revisit(state(), key === "y" || event.shiftKey ? "future" : "past"));
  });

  /** @param {Event} event */
  const onPress = ({ target }) =>
    target instanceof Element && target.closest(".slider input, .chart") && hold();
  for (const name of ["pointerdown", "keydown"]) root.addEventListener(name, onPress, true);
  for (const name of ["pointerup", "pointercancel", "keyup", "blur"]) {
    addEventListener(name, () => state().isHeld && update(letGo(state())));
  }
}

/**
 * @param {State} state
 * @param {Scene} [scene] the last one to arrive, which gives the manual sliders their ends
 */
export function showControls(state, scene) {
  select("preset").value = state.preset;
  for (const name of MODEL_SLIDERS) {
    const [least, , most] = PRESETS[state.preset][name];
    showSlider(name, state[name], [least, most], name === "n" ? 0 : 2);
  }
  for (const [name, limits] of MANUAL_SLIDERS) {
    showSlider(name, state[name] ?? 0, scene?.fit?.sweep?.[limits], 3);
  }
  for (const name of SWITCHES) input(name).checked = state[name];
  input("free").checked = state.manual_intercept !== null;
  element("intercept-slider").hidden = state.manual_intercept === null;
  enable("undo", state.past.length);
  enable("redo", state.future.length);
  enable("unedit", Object.keys(state.edits).length);
  enable("rescale", state.reach !== scene?.fit?.sampling?.reach);
  for (const tab of TABS) {
    button(`tab-${tab}`).setAttribute("aria-selected", String(tab === state.tab));
    button(`tab-${tab}`).tabIndex = tab === state.tab ? 0 : -1;
  }
}

/**
 * @param {string} name
 * @param {number} value
 * @param {[number, number] | undefined} limits
 * @param {number} places
 */
function showSlider(name, value, limits, places) {
  const slider = input(name);
  if (limits) set(slider, { min: limits[0], max: limits[1] });
  if (slider.valueAsNumber !== value) slider.value = String(value);
  // Published data has no true slope or noise to show.
  const isUnknown = slider.disabled && name !== "n";
  const text = isUnknown ? "–" : slider.valueAsNumber.toFixed(places).replace("-", "−");
  write(`${name}-text`, text);
  set(slider, { "aria-valuetext": text });
}

/**
 * Show the parts of the page that belong to a scene.
 * @param {Scene} scene
 * @param {State["tab"]} tab
 */
export function arrangeFor({ truth, fit }, tab) {
  set(element("panel"), { "aria-labelledby": `tab-${tab}` });
  const isEmpty = tab === "sampling" && !fit?.sampling;
  for (const part of root.querySelectorAll("[data-tab]")) {
    part.toggleAttribute("hidden", isEmpty || !part.getAttribute("data-tab")?.includes(tab));
  }
  for (const output of root.querySelectorAll("label[class] > output")) {
    output.parentElement?.toggleAttribute("hidden", !output.hasAttribute("data-value"));
  }
  // Published data has no true line, and nothing to draw again.
  for (const control of [...MODEL_SLIDERS.map(input), button("resample")])
    control.disabled = !truth;
}
