import { Chart } from "../common/chart.js";
import {
  element,
  fill,
  find,
  make,
  showBusy,
  showProblem,
  showReadouts,
  write,
} from "../common/dom.js";
import { asker } from "../common/server.js";
import { queryOf, stateFrom } from "./address.js";
import { arrangeFor, presetsOnPage, showControls, watchControls } from "./controls.js";
import { Editor } from "./editing.js";
import { drawSampling } from "./sampling.js";
import { drawFit, drawResiduals, drawSweep } from "./scatter.js";

/** @import { Legend, Scene, Settings, State } from "./types.js" */

const presets = presetsOnPage();
let state = stateFrom(location.search, presets);
/** @type {{scene: Scene, asked: Settings} | undefined} */
let shown;
let lastAsked = "";

const charts = ["chart", "second-chart"].map((id) => new Chart(find(id, SVGSVGElement), draw));
const editor = new Editor(charts[0], () => state, update);
const ask = asker("/api/simulate", { show, fail, busy: showBusy });

/**
 * @param {State} next
 * @param {boolean} isFinal false in the middle of a drag: browsers limit changes of address
 */
function update(next, isFinal = true) {
  state = next;
  const { residuals, squares, best_line, ...settings } = state;
  if (JSON.stringify(settings) === lastAsked) draw();
  else ask(settings);
  lastAsked = JSON.stringify(settings);
  showControls(state);
  if (isFinal) history.replaceState(null, "", queryOf(state, presets));
}

/** @param {string} problem */
function fail(problem) {
  lastAsked = "";
  showProblem(problem);
}

/**
 * @param {Scene} scene
 * @param {Settings} asked
 */
function show(scene, asked) {
  shown = { scene, asked };
  const { fit } = scene;
  showProblem(scene.problem);
  showReadouts(fit?.readouts ?? {});
  arrangeFor(scene, asked.tab);
  showControls(state);
  fill(
    element("flags"),
    (fit?.flags ?? []).map((flag) => make("p", "flag", flag)),
  );
  for (const [id, text] of Object.entries(fit?.sampling?.texts ?? {})) write(id, text);
  write("true-intercept", scene.truth ? `, with β₀ = ${scene.true_intercept}` : "");
  const { slope, r_squared, manual_rss } = fit?.readouts ?? {};
  const summary = slope ? `Slope ${slope.text}, R² ${r_squared.text}` : "";
  write("spoken", manual_rss ? `Your RSS is ${manual_rss.text}` : summary);
  draw();
}

function draw() {
  if (!shown) return;
  const { scene, asked } = shown;
  const keys = drawTab(scene, { ...state, ...asked }).filter((key) => !!key);
  editor.adopt(asked.tab === "fit" ? scene.points : null);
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
  if (sampling) return drawSampling(charts, sampling);
  charts[1].draw([], []);
  if (residuals) return drawResiduals(charts[0], scene, drawn, residuals);
  return drawFit(charts[0], scene, drawn);
}

watchControls(
  () => state,
  () => shown?.scene,
  update,
);
update(state);
