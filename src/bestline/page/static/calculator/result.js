/** An answer's words and numbers, and the table as it was understood. */
import { fill, make } from "../common/dom.js";
import { isLeftOut } from "./model.js";
import { element, root, showProblem, showReadouts, write } from "./view.js";

/** @import { Answer, Line, Result, State } from "./types.js" */

/** @param {string} equation */
export const typeset = (equation) =>
  equation.replace(/ - (?=[\d.e+-]+$)/, " − ").replace(/= -(?=\d)/, "= −");

/** @param {Answer} answer */
export function showAnswer({ result, problem, form, lines }) {
  showProblem(problem);
  showReadouts(result?.readouts ?? {});
  element("result").hidden = !result;
  element("nothing").hidden = Boolean(result) || !problem;
  element("understood").hidden = !form;
  write("was-read", result ? `${result.reading}.` : "");
  showLines(lines, result?.picture.unit ?? "line");
  if (result) showResult(result);
  if (problem && root.isConnected) element("question").scrollIntoView({ block: "nearest" });
}

/** @param {Result} result */
function showResult(result) {
  // Python writes these, and escapes every name in them.
  const { meaning, remarks, details } = result;
  for (const [id, html] of Object.entries({
    meaning,
    remarks,
    details,
    steps: result.steps?.html,
  })) {
    element(id).innerHTML = html ?? "";
  }
  element("working").hidden = !result.steps;
  for (const output of root.querySelectorAll("output")) {
    output.parentElement?.toggleAttribute("hidden", !result.readouts[output.name]);
  }
  const texts = {
    equation: typeset(result.equation),
    "figure-title": result.title,
    "slope-unit": result.slope_unit,
    "intercept-unit": result.intercept_unit,
    "rss-kind": result.rss_kind,
    sampled: result.picture.sampled,
  };
  for (const [id, text] of Object.entries(texts)) write(id, text);
  for (const [id, facts] of Object.entries({
    prediction: result.predict,
    unknown: result.inverse,
  })) {
    fill(
      element(id),
      facts.map(([name, text]) =>
        make("div", name ? "" : "flag", make("dt", "", name), make("dd", "", text)),
      ),
    );
  }
}

/**
 * @param {Line[] | undefined} lines
 * @param {string} unit
 */
function showLines(lines, unit) {
  const more = `Up to the first 300 ${unit}s are listed. Untick one to leave it out.`;
  write("more-lines", !lines ? "" : lines.length ? more : "No table was found.");
  if (!lines?.length) return element("lines").replaceChildren();
  const width = Math.max(...lines.map((line) => line.cells.length));
  const read = lines.some((line) => line.values.length) ? ["x as read", "y as read"] : [];
  const head = [unit, "fate", ...read, "cells"].map((name) => make("th", "", name));
  head.at(-1)?.setAttribute("colspan", String(width));
  const rows = lines.map(({ number, fate, is_used, can_switch, values, cells }) => {
    const box = Object.assign(document.createElement("input"), {
      type: "checkbox",
      id: `row-${number}`,
      value: String(number),
      ariaLabel: `Keep ${unit} ${number}`,
    });
    const first = make("label", "check", can_switch ? box : "", String(number));
    const others = [
      ...read.map((_, k) => make("td", "value", values[k] ?? "")),
      ...cells.map((text) => make("td", "", text)),
    ];
    return make(
      "tr",
      is_used ? "" : "unused",
      make("th", "", first),
      make("td", "", fate),
      ...others,
    );
  });
  const { scrollTop, scrollLeft } = element("lines");
  element("lines").replaceChildren(
    make("table", "", make("thead", "", make("tr", "", ...head)), make("tbody", "", ...rows)),
  );
  element("lines").scrollTo(scrollLeft, scrollTop);
}

/** @param {State} state */
export function showKept(state) {
  for (const box of element("lines").querySelectorAll("input")) {
    box.checked = !isLeftOut(state, Number(box.value));
  }
}
