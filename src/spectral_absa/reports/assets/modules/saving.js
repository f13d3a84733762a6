// The bar that says what was corrected and whether it is saved.

import { corrections, takeBack } from "./corrections.js";
import { byId, html, redraw } from "./elements.js";
import { topicsFile } from "./topics_file.js";
import { counted, quoted } from "./wording.js";

const FILE_NAME = "topics.toml";

const DESCRIPTIONS = {
  rename: ({ name, to }) => `Renamed ${quoted(name)} to ${quoted(to)}.`,
  merge: ({ name, to }) => `Merged ${quoted(name)} into ${quoted(to)}.`,
  move: ({ name, to }) => `Moved ${quoted(name)} to ${quoted(to)}.`,
  exclude: ({ name, text }) => `Took ${quoted(text)} out of ${quoted(name)}.`,
};

let saved = [];

/** A saved correction that was taken back is a change too. */
const unsavedCount = () => new Set(corrections).symmetricDifference(new Set(saved)).size;

function save() {
  const href = URL.createObjectURL(new Blob([topicsFile()], { type: "application/toml" }));
  html("a", { href, download: FILE_NAME }).click();
  saved = corrections;
  redraw();
}

export function drawSaving() {
  const last = corrections.at(-1);
  document.body.classList.toggle("corrected", Boolean(last));
  byId("corrected").hidden = !last && !saved.length;
  byId("undo").hidden = !last;
  byId("unsaved").textContent = unsavedCount()
    ? `${counted(unsavedCount(), "unsaved change")}.`
    : `Saved as ${FILE_NAME}, among your downloads.`;
  byId("last-correction").textContent = unsavedCount()
    ? (last ? DESCRIPTIONS[last.action](last) : "")
    : "Give it to the next run with --topics.";
}

byId("save").addEventListener("click", save);
byId("undo").addEventListener("click", () => takeBack(corrections.at(-1)));
addEventListener("beforeunload", (event) => unsavedCount() && event.preventDefault());
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || byId("corrected").hidden) return;
  event.preventDefault(); // the browser would save the page, which holds no corrections
  save();
});
