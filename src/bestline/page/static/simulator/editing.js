/** Drag, add and remove points. The pointer and the keyboard make the same changes to the state. */
import { set } from "../common/chart.js";
import { enable } from "./controls.js";
import {
  ADDED,
  addPoint,
  change,
  neighbour,
  nudgePoint,
  placePoint,
  removePoint,
} from "./model.js";
import { watchPointer } from "./pointer.js";
import { button } from "./view.js";

/** @import { Axes, Chart } from "../common/chart.js" */
/** @import { Dot, State, Store } from "./types.js" */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number>} */
const TURNS = { PageUp: -1, PageDown: 1 };
const EDITING = ["tabindex", "role", "aria-label", "aria-describedby", "class"];

export class Editor {
  /**
   * The axes hold still during a drag, or a point at their edge would pull them along with it.
   * @type {Pick<Axes, "x" | "y"> | null}
   */
  heldAxes = null;
  /** @type {Dot[] | null} the points that can be edited: null on other tabs */
  #dots = null;
  #wantsFocus = false;

  /**
   * @param {Chart} chart
   * @param {Store} store
   */
  constructor(chart, { state, update }) {
    this.chart = chart;
    this.state = state;
    this.update = update;
    watchPointer(chart, {
      dots: () => this.#dots,
      isChosen: ({ id }) => id === state().chosen,
      choose: ({ id }) => this.#focusAfter(change(state(), { chosen: id })),
      drag: ({ id }, to) => {
        this.heldAxes = { x: chart.ranges.x, y: chart.ranges.y };
        this.#focusAfter(placePoint(state(), id, to));
      },
      drop: () => {
        this.heldAxes = null;
        update(state());
      },
      add: (at) => this.#focusAfter(addPoint(state(), at)),
      remove: ({ id }) => update(removePoint(state(), id)),
    });
    chart.svg.addEventListener("keydown", (event) => this.#onKey(event));
    // On the <svg> itself, this listener would make it a stop for the Tab key.
    chart.svg.parentElement?.addEventListener("focusin", ({ target }) => {
      const dot = this.#dots?.[[...chart.dots.children].indexOf(/** @type {Element} */ (target))];
      if (dot && dot.id !== state().chosen) update(change(state(), { chosen: dot.id }));
    });
    button("remove").addEventListener("click", () => {
      const dot = this.#chosen();
      if (dot) update(removePoint(state(), dot.id));
    });
    button("add").addEventListener("click", () => {
      // Each lands a little way along from the last, so that none hides another.
      const added = Object.keys(state().edits).filter((id) => Number(id) >= ADDED.first).length;
      const { x, y } = chart.ranges;
      const along = (0.5 + 0.047 * added) % 1;
      this.#focusAfter(
        addPoint(state(), { x: x[0] + along * (x[1] - x[0]), y: (y[0] + 3 * y[1]) / 4 }),
      );
    });
  }

  /**
   * Make the circles that were just drawn editable, or plain if there are no dots.
   * @param {Dot[] | null} dots
   * @param {boolean} areCurrent false while a newer picture is on its way
   */
  adopt(dots, areCurrent) {
    this.#dots = dots;
    set(this.chart.svg, { role: dots ? "application" : "img" });
    const circles = /** @type {SVGCircleElement[]} */ ([...this.chart.dots.children]);
    const chosen = dots?.findIndex(({ id }) => id === this.state().chosen) ?? -1;
    circles.forEach((circle, k) => {
      if (!dots) {
        for (const name of EDITING) circle.removeAttribute(name);
        return;
      }
      set(circle, {
        role: "button",
        tabindex: k === Math.max(chosen, 0) ? 0 : -1,
        class: k === chosen ? "selected" : "",
        "aria-label": `Point at ${dots[k].x.toFixed(2)}, ${dots[k].y.toFixed(2)}`,
        "aria-describedby": "keys",
      });
    });
    enable("remove", chosen >= 0);
    // The circles shift along when a point goes or comes back, and the focus must follow.
    if (this.#wantsFocus || this.chart.dots.contains(document.activeElement)) {
      circles[chosen]?.focus({ preventScroll: true });
    }
    if (areCurrent) this.#wantsFocus = false;
  }

  #chosen() {
    return this.#dots?.find(({ id }) => id === this.state().chosen);
  }

  /** @param {State} next */
  #focusAfter(next) {
    this.#wantsFocus = true;
    this.update(next);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [state, dots, dot, { key }] = [this.state(), this.#dots, this.#chosen(), event];
    if (!(dots && dot) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (key in ARROWS) {
      const { x, y } = this.chart.ranges;
      const [across, up] = ARROWS[key].map((sign) => sign * (event.shiftKey ? 0.1 : 0.02));
      this.update(nudgePoint(state, dot, { x: across * (x[1] - x[0]), y: up * (y[1] - y[0]) }));
    } else if (key in TURNS) {
      this.#focusAfter(change(state, { chosen: neighbour(state, dots, TURNS[key]) }));
    } else if (key === "Delete" || key === "Backspace") {
      const next = neighbour(state, dots, 1);
      if (!event.repeat)
        this.#focusAfter(removePoint(state, dot.id, next === dot.id ? null : next));
    } else return;
    event.preventDefault();
  }
}
