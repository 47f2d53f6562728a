/** The calculator's data: the text box, or else a file or a paste that is too long for the box. */
import { element, find, input, root, showProblem } from "./view.js";

/** @import { Upload } from "./types.js" */

const MOST_BYTES = 20_000_000;
const TOO_LARGE = "The page takes up to 20 MB; use the command bestline fit for more.";
// A browser takes seconds to lay out a text box much longer than this.
const LONGEST_IN_BOX = 100_000;

const box = find("points", HTMLTextAreaElement);
/** @type {{text: string} | {file: Upload} | null} */
let attached = null;
let setAside = ""; // what the box held before that

export const currentData = () => attached ?? { text: box.value };

/**
 * @param {typeof attached} data
 * @param {string} name
 */
function attach(data, name = "") {
  if (data && !attached) setAside = box.value;
  if (data) box.value = "";
  attached = data;
  box.placeholder = data ? "Or type points here" : "";
  element("attached-name").textContent = name;
  element("attached").hidden = !data;
  box.classList.toggle("set-aside", Boolean(data));
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
const base64Of = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });

/** @param {() => void} changed called when other data takes the place of the old */
export function watchData(changed) {
  /** @param {File | undefined} file */
  async function open(file) {
    if (!file) return;
    if (file.size > MOST_BYTES) return showProblem(TOO_LARGE);
    const content = await base64Of(file).catch(() => null);
    if (content === null) return showProblem(`${file.name} cannot be read; choose a file.`);
    attach({ file: { name: file.name, content } }, file.name);
    changed();
  }

  input("file").addEventListener("change", () => {
    open(input("file").files?.[0]);
    input("file").value = "";
  });
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(name, (event) => {
      if (!(root.isConnected && event.dataTransfer?.types.includes("Files"))) return;
      event.preventDefault();
      box.classList.toggle("target", name === "dragover");
      if (name === "drop") open(event.dataTransfer.files[0]);
    });
  }
  box.addEventListener("paste", (event) => {
    const pasted = event.clipboardData?.getData("text/plain") ?? "";
    if (pasted.length <= LONGEST_IN_BOX) return;
    event.preventDefault();
    if (pasted.length > MOST_BYTES) return showProblem(TOO_LARGE);
    const lines = pasted.trimEnd().split("\n").length;
    attach({ text: pasted }, `Pasted text, ${lines.toLocaleString("en")} lines`);
    changed();
  });
  element("detach").addEventListener("click", () => {
    attach(null);
    box.value = setAside;
    box.focus();
    changed();
  });

  // The typed text outlasts a reload.
  box.value = sessionStorage.getItem("points") ?? box.value;
  box.addEventListener("input", () => attach(null));
  addEventListener("pagehide", () =>
    sessionStorage.setItem("points", attached ? setAside : box.value),
  );
}
