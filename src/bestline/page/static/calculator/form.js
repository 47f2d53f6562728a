/** The calculator's controls, as a question for the server. */

import { currentData } from "./data.js";
import { element, input, root, select } from "./view.js";

/** @import { Answer, Chosen } from "./types.js" */

const PICKERS = ["x", "y", "w"];

/** The user's choice of columns, which holds only while the data has the same columns. */
let choice = { among: "", chosen: /** @type {Chosen} */ ([null, null, null]) };
let columnsShown = "";

export function forgetChoice() {
  choice = { among: "", chosen: [null, null, null] };
}

/** @param {EventTarget | null} control one that has just changed */
export function noteChoice(control) {
  if (!PICKERS.some((id) => select(id) === control)) return;
  choice = { among: columnsShown, chosen: PICKERS.map((id) => Number(select(id).value) || null) };
}

/** @param {Answer} answer */
export const choiceIsStale = ({ columns }) =>
  choice.among !== "" && columns.length > 0 && choice.among !== JSON.stringify(columns);

export function question() {
  const fields = [...element("reading").querySelectorAll("input")];
  return {
    ...currentData(),
    reading: Object.fromEntries(fields.map(({ id, value }) => [id, value || null])),
    chosen: choice.chosen,
    weighting: select("weighting").value || null,
    through_origin: input("through_origin").checked,
    standard_errors: select("standard_errors").value,
    per: select("per").value || null,
    predict: input("predict").value.trim() || null,
    new_point: input("new_point").value || null,
  };
}

/** @param {Answer} answer */
export function showColumns({ columns, chosen }) {
  columnsShown = JSON.stringify(columns);
  PICKERS.forEach((id, k) => {
    select(id).replaceChildren(...columns.map((c) => new Option(c.name, String(c.position))));
    select(id).value = String(chosen[k]);
  });
  element("columns").hidden = columns.length < 2;
  const hasThird = ["weights", "sigma"].includes(select("weighting").value);
  for (const part of root.querySelectorAll(".third")) part.toggleAttribute("hidden", !hasThird);
}
