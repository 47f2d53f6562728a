/** SVG does not wrap text, so lines are broken here, as measured in the page's own font. */

const ruler = document.createElement("canvas").getContext("2d");

/**
 * Break text into lines: at spaces if it can be, and else between any two letters.
 * @param {string} text
 * @param {number} width in pixels
 * @param {number} size of the font, in pixels
 * @param {number} most lines, after which it is cut short
 */
export function wrapped(text, width, size, most = Number.POSITIVE_INFINITY) {
  if (!ruler || width <= 0 || text.length * size * 1.1 < width) return [text];
  ruler.font = `700 ${size}px ${getComputedStyle(document.documentElement).fontFamily}`;
  const fits = (/** @type {string} */ line) => ruler.measureText(line.trimEnd()).width <= width;
  const words = text.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : [...word]));
  const lines = [""];
  for (const word of words) {
    if (fits(lines.at(-1) + word)) lines[lines.length - 1] += word;
    else if (lines.length < most) lines.push(word);
    else return lines.with(-1, `${lines.at(-1)}…`);
  }
  return lines;
}
