import { viewOf } from "../common/view.js";

export const view = viewOf("calculator");
export const { element, find, input, root, select, showBusy, showProblem, showReadouts, write } =
  view;
