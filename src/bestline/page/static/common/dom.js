/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new TypeError(`#${id} is not a ${kind.name}`);
  return element;
}

/** @param {string} id */
export const element = (id) => find(id, HTMLElement);
/** @param {string} id */
export const input = (id) => find(id, HTMLInputElement);
/** @param {string} id */
export const select = (id) => find(id, HTMLSelectElement);
/** @param {string} id */
export const button = (id) => find(id, HTMLButtonElement);

/**
 * Make an element. Strings become text, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * Set an element's text. Setting the same text again would cost a layout, and be read out again.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/**
 * Set an element's children, leaving alone each one that would look the same.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function fill(parent, children) {
  const old = [...parent.children];
  children.forEach((child, k) => {
    if (!old[k]) parent.append(child);
    else if (!child.isEqualNode(old[k])) old[k].replaceWith(child);
  });
  for (const spare of old.slice(children.length)) spare.remove();
}

export const showProblem = (problem = "") => write("problem", problem);

/** @param {boolean} busy */
export function showBusy(busy) {
  document.querySelector("main")?.setAttribute("aria-busy", String(busy));
}

/** @typedef {Record<string, {value: string, text: string}>} Readouts */

/**
 * Fill each `<output>` by its name, and empty those that have no value.
 * @param {Readouts} readouts
 */
export function showReadouts(readouts) {
  for (const output of document.querySelectorAll("output")) {
    const readout = readouts[output.name];
    const text = readout?.text ?? "–";
    if (output.textContent !== text) output.textContent = text;
    output.classList.toggle("long", text.length > 8);
    if (readout) output.dataset.value = readout.value;
    else delete output.dataset.value;
  }
}
