/** Drag, add and remove points. The pointer and the keyboard make the same changes to the state. */
import { set } from "../common/chart.js";
import { button } from "../common/dom.js";
import { freeId, placePoint, removePoint } from "./model.js";

/** @import { Chart, Point } from "../common/chart.js" */
/** @import { Dot, State } from "./types.js" */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number>} */
const TURNS = { PageUp: -1, PageDown: 1 };
const EDITING = ["tabindex", "role", "aria-label", "aria-describedby", "class"];

export class Editor {
  #isDragging = false;
  /** @type {Dot[]} the points that can be edited: none, on other tabs */
  #dots = [];
  #isOn = false;
  /** @type {number | null} */
  #selected = null;
  #wantsFocus = false;
  #clickAdded = false;

  /**
   * @param {Chart} chart
   * @param {() => State} state
   * @param {(state: State, isFinal?: boolean) => void} update
   */
  constructor(chart, state, update) {
    this.chart = chart;
    this.state = state;
    this.update = update;
    this.#watchPointer();
    chart.svg.addEventListener("keydown", (event) => this.#onKey(event));
    // On the <svg> itself, this listener would make it a stop for the Tab key.
    chart.svg.parentElement?.addEventListener("focusin", ({ target }) => {
      const dot = this.#dots[[...chart.dots.children].indexOf(/** @type {Element} */ (target))];
      if (dot && dot.id !== this.#selected) this.#select(dot.id);
    });
    button("remove").addEventListener("click", () => this.#remove());
    button("add").addEventListener("click", () => {
      const { x, y } = chart.ranges;
      this.#add({ x: (x[0] + x[1]) / 2, y: (y[0] + 3 * y[1]) / 4 });
    });
  }

  /**
   * Make the circles that were just drawn editable, or plain if there are no dots.
   * @param {Dot[] | null} dots
   */
  adopt(dots) {
    this.#dots = dots ?? [];
    this.#isOn = dots !== null;
    set(this.chart.svg, { role: dots ? "application" : "img" });
    const circles = /** @type {SVGCircleElement[]} */ ([...this.chart.dots.children]);
    const chosen = this.#dots.findIndex(({ id }) => id === this.#selected);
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
    button("remove").disabled = chosen < 0;
    if (this.#wantsFocus && chosen >= 0) {
      this.#wantsFocus = false;
      circles[chosen].focus({ preventScroll: true });
    }
  }

  /** @param {number | null} id */
  #select(id) {
    this.#selected = id;
    this.#wantsFocus = true;
    this.adopt(this.#dots);
  }

  /** @param {Point} at */
  #add(at) {
    const id = freeId(this.state());
    if (id === null) return;
    this.#select(id);
    this.update(placePoint(this.state(), id, at));
  }

  #remove() {
    const id = this.#selected;
    if (id === null) return;
    const next = this.#neighbour(1);
    this.#select(next === id ? null : next);
    this.#wantsFocus = true; // again once the circles have shifted along
    this.update(removePoint(this.state(), id));
  }

  /** @param {number} turn 1 for the next point to the right, and -1 for the next to the left */
  #neighbour(turn) {
    const { edits } = this.state();
    const ids = this.#dots.filter(({ id }) => edits[id] !== null).sort((a, b) => a.x - b.x);
    const index = ids.findIndex(({ id }) => id === this.#selected);
    return ids.at((index + turn) % ids.length)?.id ?? null;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const dot = this.#dots.find(({ id }) => id === this.#selected);
    if (!dot || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS) this.#nudge(dot, ARROWS[event.key], event.shiftKey ? 0.1 : 0.02);
    else if (event.key in TURNS) this.#select(this.#neighbour(TURNS[event.key]));
    else if (event.key === "Delete" || event.key === "Backspace") this.#remove();
    else return;
    event.preventDefault();
  }

  /**
   * @param {Dot} dot
   * @param {[number, number]} direction
   * @param {number} share of the chart
   */
  #nudge(dot, [across, up], share) {
    // Keys can come faster than replies, so start from the state and not from what is drawn.
    const [x, y] = this.state().edits[dot.id] ?? [dot.x, dot.y];
    const [width, height] = [this.chart.ranges.x, this.chart.ranges.y].map(([a, b]) => b - a);
    const to = { x: x + across * share * width, y: y + up * share * height };
    this.update(placePoint(this.state(), dot.id, to));
  }

  /**
   * Return the dot within a fingertip of the pointer, if any.
   * @param {{clientX: number, clientY: number}} pointer
   */
  #dotNear(pointer) {
    const { x, y, em } = this.chart;
    const at = this.chart.under(pointer);
    const gaps = this.#dots.map((dot) => Math.hypot(x(dot.x) - x(at.x), y(dot.y) - y(at.y)));
    const least = Math.min(...gaps);
    return least < em * 1.3 ? this.#dots[gaps.indexOf(least)] : undefined;
  }

  #watchPointer() {
    const { svg } = this.chart;
    let pressedOnDot = false;
    svg.addEventListener("pointerdown", (event) => {
      const dot = event.button === 0 && this.#dotNear(event);
      pressedOnDot = Boolean(dot);
      if (!dot) return;
      event.preventDefault();
      svg.setPointerCapture(event.pointerId);
      this.#isDragging = true;
      this.#select(dot.id);
    });
    svg.addEventListener("pointermove", (event) => {
      if (!this.#isDragging || this.#selected === null) return;
      this.update(placePoint(this.state(), this.#selected, this.chart.under(event)), false);
    });
    svg.addEventListener("lostpointercapture", () => {
      if (!this.#isDragging) return;
      this.#isDragging = false;
      this.update(this.state());
    });
    // A finger on a point drags it, and anywhere else scrolls the page.
    svg.addEventListener("touchstart", (event) => this.#isDragging && event.preventDefault(), {
      passive: false,
    });
    svg.addEventListener("click", (event) => {
      if (!this.#isOn || event.detail !== 1) return;
      this.#clickAdded = !pressedOnDot;
      if (this.#clickAdded) this.#add(this.chart.under(event));
    });
    svg.addEventListener("dblclick", () => this.#isOn && !this.#clickAdded && this.#remove());
  }
}
