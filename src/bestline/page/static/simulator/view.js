import { viewOf } from "../common/view.js";

export const view = viewOf("simulator");
export const {
  button,
  element,
  find,
  input,
  root,
  select,
  showAddress,
  showBusy,
  showProblem,
  showReadouts,
  write,
} = view;
