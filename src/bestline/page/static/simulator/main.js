import { Chart } from "../common/chart.js";
import { fill, make } from "../common/dom.js";
import { asker } from "../common/server.js";
import { linkedFrom, queryOf } from "./address.js";
import { arrangeFor, PRESETS, showControls, watchControls } from "./controls.js";
import { Editor } from "./editing.js";
import { change, isSame, letGo, opening, settingsOf, start } from "./model.js";
import { drawSampling } from "./sampling.js";
import { drawFit, drawResiduals, drawSweep } from "./scatter.js";
import { element, find, showAddress, showBusy, showProblem, showReadouts, write } from "./view.js";

/** @import { Legend, Scene, Settings, State } from "./types.js" */

const HIDDEN = { slope: { text: "?" }, intercept: { text: "?" } };

let state = start(opening(PRESETS));
/** @type {{scene: Scene, asked: Settings} | undefined} */
let shown;
/** @type {Settings | {} | undefined} nothing before the first visit, and empty after a failure */
let lastAsked;

const store = { state: () => state, scene: () => shown?.scene, update, hold };
const charts = ["chart", "second-chart"].map((id) => new Chart(find(id, SVGSVGElement), draw));
const editor = new Editor(charts[0], store);
const ask = asker("simulate", { show, fail, busy: showBusy });
watchControls(store);

/** Take up the address. If Back has led to an older picture, Undo returns to the newer. */
export function enter() {
  const linked = linkedFrom(location.search, PRESETS);
  update(lastAsked ? change(letGo(state), linked) : start(linked));
}

/** @param {State} next */
function update(next) {
  state = next;
  const settings = settingsOf(state);
  const sampling = shown && isSame(shown.asked, settings) && shown.scene.fit?.sampling;
  if (sampling && state.reach === null) state = change(state, { reach: sampling.reach });
  if (lastAsked && isSame(settings, lastAsked)) draw();
  else ask(settings);
  lastAsked = settings;
  showControls(state, shown?.scene);
  if (!state.isHeld) showAddress(queryOf(state, PRESETS)); // browsers limit changes of address
}

/** Nothing on the screen changes, and drawing now would delay the move that follows. */
function hold() {
  state = { ...state, isHeld: true };
}

/** @param {string} problem */
function fail(problem) {
  lastAsked = {};
  showProblem(problem);
}

/**
 * @param {Scene} scene
 * @param {Settings} asked
 */
function show(scene, asked) {
  shown = { scene, asked };
  showProblem(scene.problem);
  update(state);
}

function draw() {
  if (!shown) return;
  const { scene, asked } = shown;
  const { fit } = scene;
  const isGuessing = fit?.sweep && !state.best_line;
  showReadouts({ ...fit?.readouts, ...(isGuessing && HIDDEN) });
  arrangeFor(scene, asked.tab);
  fill(
    element("flags"),
    (fit?.flags ?? []).map((flag) => make("p", "flag", flag)),
  );
  write("note", fit?.note ?? "");
  for (const [id, text] of Object.entries(fit?.sampling?.texts ?? {})) write(id, text);
  write("true-intercept", scene.truth ? `, with β₀ = ${scene.true_intercept}` : "");
  const { slope, r_squared, manual_rss } = fit?.readouts ?? {};
  const summary = slope ? `Slope ${slope.text}, R² ${r_squared.text}` : "";
  write("spoken", manual_rss ? `Your RSS is ${manual_rss.text}` : summary);

  const keys = drawTab(scene, { ...state, ...asked }).filter((key) => !!key);
  editor.adopt(asked.tab === "fit" ? scene.points : null, isSame(asked, settingsOf(state)));
  fill(
    element("legend"),
    keys.map(([style, name]) => make("li", "", make("i", `key ${style}`), name)),
  );
}

/**
 * @param {Scene} scene
 * @param {State} drawn
 * @returns {Legend}
 */
function drawTab(scene, drawn) {
  const { sweep, residuals, sampling } = scene.fit ?? {};
  if (sweep) return drawSweep(charts, scene, drawn, sweep);
  if (sampling) return drawSampling(charts, sampling, drawn.reach ?? sampling.reach);
  charts[1].draw([], []);
  if (residuals) return drawResiduals(charts[0], scene, drawn, residuals);
  return drawFit(charts[0], scene, drawn, editor.heldAxes);
}
