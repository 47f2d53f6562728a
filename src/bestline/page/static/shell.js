/** Put the view that the address names in the document. The other is kept aside, just as it was. */
import { enter as enterCalculator } from "./calculator/main.js";
import { view as calculator } from "./calculator/view.js";
import { enter as enterSimulator } from "./simulator/main.js";
import { view as simulator } from "./simulator/view.js";

const VIEWS = [calculator, simulator];

function show() {
  const isSimulator = location.pathname.startsWith(simulator.link.pathname);
  const { root, link } = isSimulator ? simulator : calculator;
  if (!root.isConnected) document.querySelector("main")?.replaceWith(root);
  document.title = `${link.text} · bestline`;
  for (const view of VIEWS)
    view.link.setAttribute("aria-current", view.link === link ? "page" : "false");
  (isSimulator ? enterSimulator : enterCalculator)();
}

for (const { root, link } of VIEWS) {
  link.addEventListener("click", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (root.isConnected) return;
    history.pushState(null, "", link.href);
    show();
    scrollTo(0, 0);
  });
}
addEventListener("popstate", show);
show();
