/** The screen is drawn from one state, and from the answer to it. Any other is marked as old. */
import { Chart } from "../common/chart.js";
import { fill, make } from "../common/dom.js";
import { asker } from "../common/server.js";
import { isSetting, showButtons, showControls, watchControls } from "./controls.js";
import { showData, watchData } from "./data.js";
import { watchLeaving } from "./leaving.js";
import { fragmentOf, stateFrom } from "./link.js";
import { recall, remember } from "./memory.js";
import { attach, commit, isSame, isSameData, requestOf, start } from "./model.js";
import { drawPlot } from "./plot.js";
import { showAnswer, showKept } from "./result.js";
import { watchSaving } from "./saving.js";
import { box, element, find, input, root, showBusy, view, write } from "./view.js";

/** @import { Answer, Form, Request, State, Store } from "./types.js" */

const EXAMPLE = start(box.defaultValue);
const MESSAGE_MS = 6000;

let state = EXAMPLE;
/** Under which the state is remembered. It is empty before the first visit. */
let key = "";
/** @type {{answer: Answer, request?: Request}} */
let shown = { answer: {} };
/** @type {Form | undefined} the last, so that the controls outlast a failure */
let form;
/** @type {Request | undefined} the newest request, while any is unanswered */
let asked;
/** @type {(() => void)[]} */
let waiting = [];
let [message, messageTimer] = ["", 0];
/** @type {{answer?: Answer, layers?: string[]}} what is on the screen, since drawing is slow */
let drawn = {};

/** @type {Store} */
const store = {
  state: () => state,
  answer: () => (isSameData(shown.request, requestOf(state)) ? shown.answer : undefined),
  update,
  calculate,
  current,
  say,
};
const chart = new Chart(find("chart", SVGSVGElement), drawChart);
const ringAgain = watchLeaving(chart, store);
const ask = asker("calculate", { show, fail: (problem) => show({ problem }, asked), busy });
watchData(store);
watchControls(store);
watchSaving(store);
addEventListener("pagehide", () => key && remember(key, state));

/** The shell calls this each time that the address leads here. */
export function enter() {
  const [wanted, { hash }] = [history.state?.calculator, location];
  const isNewLink = !wanted && hash && !(key && hash === fragmentOf(state));
  if (!key || isNewLink || (wanted && wanted !== key)) {
    if (key) remember(key, state);
    const kept = isNewLink ? undefined : recall(wanted);
    key = kept?.key ?? Math.random().toString(36);
    calculate(kept?.state ?? (hash ? linked(hash) : EXAMPLE));
  }
  history.replaceState({ calculator: key }, "");
  showAddress(hash);
}

/** @param {string} fragment */
function linked(fragment) {
  const found = stateFrom(fragment, isSetting);
  return typeof found === "string" ? attach(state, { name: "A link", problem: found }) : found;
}

/**
 * The address holds a link only while that is true. Otherwise it keeps data out of the history.
 * @param {string} fragment
 */
function showAddress(fragment) {
  const found = fragment && !state.attached && stateFrom(fragment, isSetting);
  const isTrue = typeof found === "object" && fragmentOf(found) === fragmentOf(state);
  view.showAddress(isTrue ? fragment : "");
}

/** @param {State} next */
function update(next) {
  state = next;
  const { problem } = state.attached ?? {};
  if (problem && problem !== shown.answer.problem)
    [shown, form] = [{ answer: { problem } }, undefined];
  if (view.link.hash) showAddress(view.link.hash);
  say("");
}

/** @param {State} next */
function calculate(next) {
  update(commit(next));
  const request = requestOf(state);
  if (!request || isSame(request, asked)) return;
  asked = request;
  ask(request);
}

/** @type {Store["current"]} */
async function current() {
  if (!isSame(shown.request, requestOf(state))) calculate(state);
  if (asked) await new Promise((done) => waiting.push(() => done(null)));
  const { answer, request } = shown;
  if (answer.result && request && isSame(request, requestOf(state)))
    return { result: answer.result, request };
}

/**
 * @param {Answer} answer
 * @param {Request} [request]
 */
function show(answer, request) {
  if (state.attached?.problem) return;
  shown = { answer, request };
  form = answer.form ?? form;
  if (answer.result && store.answer()) state = { ...state, unit: answer.result.picture.unit };
}

/** @param {boolean} isBusy */
function busy(isBusy) {
  if (!isBusy) asked = undefined;
  draw();
  if (isBusy) return;
  for (const done of waiting) done();
  waiting = [];
}

/** @param {string} text shown for a few seconds, or until the next change */
function say(text) {
  message = text;
  clearTimeout(messageTimer);
  if (text) messageTimer = setTimeout(say, MESSAGE_MS, "");
  draw();
}

function draw() {
  const request = requestOf(state);
  const isRefused = Boolean(state.attached?.problem);
  const isBusy = !isRefused && (!request || isSame(request, asked));
  const isOld = !(isRefused || isBusy || isSame(request, shown.request));
  showBusy(isBusy);
  root.classList.toggle("old", isOld);
  const status = isBusy
    ? "Calculating…"
    : isOld
      ? "Out of date: this is from before your change."
      : "";
  write("status-text", message || status);
  element("update").hidden = !isOld;

  keepingFocus(() => {
    const { answer } = shown;
    showData(state);
    showControls(state, form);
    showButtons(answer, !state.attached, Boolean(store.answer()));
    if (drawn.answer !== answer) showAnswer(answer);
    if (drawn.answer !== answer || drawn.layers !== state.layers) drawChart();
    showKept(state);
    drawn = { answer, layers: state.layers };
  });
}

/**
 * Notes come and go above the plot. Whatever is being used should stay under the finger.
 * @param {() => void} change
 */
function keepingFocus(change) {
  const used = document.activeElement;
  if (!used || !element("outcome").contains(used)) return change();
  const { top } = used.getBoundingClientRect();
  change();
  const now = used.isConnected ? used : document.getElementById(used.id);
  if (!now?.checkVisibility()) return element("outcome").focus({ preventScroll: true });
  if (now !== used && now instanceof HTMLElement) now.focus({ preventScroll: true });
  scrollBy(0, now.getBoundingClientRect().top - top);
}

function drawChart() {
  const { result } = shown.answer;
  if (!result) return;
  const { always } = drawPlot(chart, result, state.layers);
  ["show-confidence", "show-prediction"].forEach((id, k) => {
    input(id).disabled = !result.picture.bands[k];
  });
  fill(
    element("keys"),
    always.map(([style, name]) => make("li", "", make("i", `key ${style}`), name)),
  );
  ringAgain();
}
