/** The simulator's sliders, switches and tabs: what they do to the state, and how they show it. */
import { button, element, input, select, write } from "../common/dom.js";
import { choosePreset, newSample, SWITCHES, TABS } from "./model.js";

/** @import { Presets, Scene, State } from "./types.js" */

const MODEL_SLIDERS = /** @type {const} */ (["slope", "noise", "n"]);
const SLIDERS = /** @type {const} */ ([...MODEL_SLIDERS, "manual_slope", "manual_intercept"]);

/** @returns {Presets} */
export const presetsOnPage = () =>
  Object.fromEntries(
    [...select("preset").options].map((o) => [o.value, JSON.parse(o.dataset.sliders ?? "")]),
  );

/**
 * @param {() => State} state
 * @param {() => Scene | undefined} scene
 * @param {(state: State, isFinal?: boolean) => void} update
 */
export function watchControls(state, scene, update) {
  /** @type {(changes: Partial<State>, isFinal?: boolean) => void} */
  const change = (changes, isFinal) => update({ ...state(), ...changes }, isFinal);
  for (const name of SLIDERS) {
    input(name).addEventListener("input", () =>
      change({ [name]: input(name).valueAsNumber }, false),
    );
    input(name).addEventListener("change", () => update(state()));
  }
  for (const name of SWITCHES) {
    input(name).addEventListener("change", () => change({ [name]: input(name).checked }));
  }
  select("preset").addEventListener("change", () =>
    update(choosePreset(state(), presetsOnPage(), select("preset").value)),
  );
  button("resample").addEventListener("click", () => update(newSample(state(), Math.random())));
  button("undo").addEventListener("click", () => change({ edits: {} }));
  input("free").addEventListener("change", () => {
    const now = scene()?.fit?.sweep?.line.intercept ?? 0;
    change({ manual_intercept: input("free").checked ? now : null });
  });
  button("snap").addEventListener("click", () => {
    const best = scene()?.fit?.line;
    const manual_intercept = best && input("free").checked ? best.intercept : null;
    if (best) change({ manual_slope: best.slope, manual_intercept });
  });

  TABS.forEach((tab, k) => {
    button(`tab-${tab}`).addEventListener("click", () => change({ tab }));
    button(`tab-${tab}`).addEventListener("keydown", (event) => {
      const to = { ArrowLeft: k - 1, ArrowRight: k + 1, Home: 0, End: -1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      const next = button(`tab-${TABS.at(to % TABS.length)}`);
      next.click();
      next.focus();
    });
  });
}

/** @param {State} state */
export function showControls(state) {
  select("preset").value = state.preset;
  for (const name of SLIDERS) {
    const slider = input(name);
    if (slider.valueAsNumber !== state[name]) slider.value = String(state[name] ?? 0);
    const text = slider.valueAsNumber.toFixed(name === "n" ? 0 : 2).replace("-", "−");
    write(`${name}-text`, text);
    slider.setAttribute("aria-valuetext", text);
  }
  for (const name of SWITCHES) input(name).checked = state[name];
  input("free").checked = state.manual_intercept !== null;
  element("intercept-slider").hidden = state.manual_intercept === null;
  button("undo").disabled = Object.keys(state.edits).length === 0;
  for (const tab of TABS) {
    button(`tab-${tab}`).setAttribute("aria-selected", String(tab === state.tab));
    button(`tab-${tab}`).tabIndex = tab === state.tab ? 0 : -1;
  }
}

/**
 * Show the parts of the page that belong to a scene, and fit the sliders to it.
 * @param {Scene} scene
 * @param {State["tab"]} tab
 */
export function arrangeFor({ truth, fit }, tab) {
  element("panel").setAttribute("aria-labelledby", `tab-${tab}`);
  for (const part of document.querySelectorAll("[data-tab]")) {
    part.toggleAttribute("hidden", !part.getAttribute("data-tab")?.includes(tab));
  }
  for (const output of document.querySelectorAll("label[class] > output")) {
    output.parentElement?.toggleAttribute("hidden", !output.hasAttribute("data-value"));
  }
  // Published data has no true line, and nothing to draw again.
  for (const control of [...MODEL_SLIDERS.map(input), button("resample")])
    control.disabled = !truth;
  if (!fit?.sweep) return;
  const limits = { manual_slope: fit.sweep.slopes, manual_intercept: fit.sweep.intercepts };
  for (const [id, [min, max]] of Object.entries(limits)) Object.assign(input(id), { min, max });
}
