/** Typed points and their settings as the fragment of an address. Anyone can write one. */
import { start } from "./model.js";

/** @import { Settings, State } from "./types.js" */

const LONGEST = 8000; // which mail and chat programs still pass on whole
const LIMIT = `A link holds up to ${LONGEST.toLocaleString("en")} characters`;

/**
 * The points come last, after their length, so that a link that is cut short is noticed.
 * @param {State} state
 */
export function fragmentOf({ text, settings, layers }) {
  const show = layers.length ? { show: layers.join(" ") } : null;
  return `#${new URLSearchParams({ ...settings, ...show, length: String(text.length), points: text })}`;
}

/**
 * Say why a state has no link, if it has none.
 * @param {State} state
 */
export function objectionTo(state) {
  if (state.attached) return "A link carries only typed points. Share the file instead.";
  return fragmentOf(state).length > LONGEST ? `${LIMIT}. Share these points as a file.` : "";
}

/**
 * Return the state that a link holds, or a sentence that says why it cannot be opened.
 * @param {string} fragment
 * @param {(name: string, text: string) => boolean} isSetting
 * @returns {State | string}
 */
export function stateFrom(fragment, isSetting) {
  const again = "Ask for it again.";
  if (fragment.length > LONGEST) return `${LIMIT}, and this one is longer.`;
  const { points, length, show, ...settings } = Object.fromEntries(
    new URLSearchParams(fragment.slice(1)),
  );
  if (!points) return `This link holds no points. ${again}`;
  if (length !== undefined && Number(length) !== points.length)
    return `This link has been cut short or changed. ${again}`;
  const given = Object.entries(settings).filter(([, text]) => text);
  const [unknown] = given.find(([name, text]) => !isSetting(name, text)) ?? [];
  if (unknown !== undefined)
    return `This link’s setting “${unknown.slice(0, 40)}” cannot be used. ${again}`;
  return start(points.replace(/\r\n?/g, "\n"), Object.fromEntries(given), show?.split(" "));
}
