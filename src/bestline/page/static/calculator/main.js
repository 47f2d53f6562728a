import { Chart } from "../common/chart.js";
import { make } from "../common/dom.js";
import { asker, post } from "../common/server.js";
import { watchData } from "./data.js";
import { choiceIsStale, forgetChoice, noteChoice, question, showColumns } from "./form.js";
import { drawPlot } from "./plot.js";
import { element, find, showBusy, showProblem, showReadouts, write } from "./view.js";

/** @import { Answer, Result } from "./types.js" */

/** @type {{result: Result, asked: object} | null} */
let shown = null;

const redraw = () => shown && drawPlot(chart, shown.result);
const chart = new Chart(find("chart", SVGSVGElement), redraw);
const ask = asker("calculate", { show, fail, busy: showBusy });
const calculate = () => ask(question());

function calculateAfresh() {
  forgetChoice();
  calculate();
}

/**
 * @param {Answer} answer
 * @param {object} asked
 */
function show(answer, asked) {
  if (choiceIsStale(answer)) return calculateAfresh();
  showColumns(answer);
  if (!answer.result) return fail(answer.problem);
  shown = { result: answer.result, asked };
  showOutcome();
  showResult(answer.result);
  redraw();
}

/**
 * Take the old result away, since it no longer belongs to the data on the page.
 * @param {string} [problem]
 */
function fail(problem) {
  shown = null;
  showOutcome(problem);
}

/** @param {string} [problem] */
function showOutcome(problem) {
  showProblem(problem);
  showReadouts(shown?.result.readouts ?? {});
  element("result").hidden = !shown;
  element("nothing").hidden = Boolean(shown);
}

/** @param {Result} result */
function showResult(result) {
  const { picture, prediction, per } = result;
  // The server writes these four, and escapes every name in them.
  for (const id of /** @type {const} */ (["meaning", "remarks", "details", "steps"])) {
    element(id).innerHTML = result[id];
  }
  const [drawn, all] = [picture.x.length, picture.n].map((n) => n.toLocaleString("en"));
  const sample = `All ${all} points are fitted. ${drawn} are drawn: the extremes and a random sample.`;
  const texts = {
    equation: result.equation.replace(/ - (?=[\d.e+-]+$)/, " − ").replace(/= -(?=\d)/, "= −"),
    "slope-unit": per ? `, per ${per}` : "",
    "intercept-unit": picture.is_date ? ", at 1970-01-01" : "",
    "was-read": result.reading,
    sampled: drawn === all ? "" : sample,
  };
  for (const [id, text] of Object.entries(texts)) write(id, text);
  const rows = prediction?.problem ? [["", prediction.problem]] : (prediction?.rows ?? []);
  element("prediction").replaceChildren(
    ...rows.map(([name, text]) =>
      make("div", name ? "" : "flag", make("dt", "", name), make("dd", "", text)),
    ),
  );
}

/** @param {string} kind */
async function download(kind) {
  const { content } = await (await post("download", { ...shown?.asked, kind })).json();
  const href = URL.createObjectURL(
    new Blob([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))]),
  );
  Object.assign(document.createElement("a"), { href, download: `bestline.${kind}` }).click();
  URL.revokeObjectURL(href);
}

for (const id of ["form", "predict-form"]) {
  element(id).addEventListener("submit", (event) => {
    event.preventDefault();
    calculate();
  });
}
for (const id of ["columns", "options", "reading"]) {
  element(id).addEventListener("change", (event) => {
    noteChoice(event.target);
    calculate();
  });
}
element("points").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) calculate();
});
element("layers").addEventListener("change", redraw);
for (const button of element("downloads").querySelectorAll("button")) {
  button.addEventListener("click", () =>
    download(button.value).catch((error) => {
      showProblem(error.message);
      element("problem").scrollIntoView({ block: "nearest" });
    }),
  );
}

let isStarted = false;

/** The shell calls this each time that the address leads here. */
export function enter() {
  if (isStarted) return;
  isStarted = true;
  watchData(calculateAfresh);
  calculate();
}
