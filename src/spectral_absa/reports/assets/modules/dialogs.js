// A dialog is a step in the history, and every way to close it is a step back.

import { rememberFocus } from "./focus.js";

let isLeaving = false;
let restoreFocus = () => {};

export function openDialog(dialog) {
  restoreFocus = rememberFocus();
  history.pushState("dialog", "");
  dialog.showModal();
}

export function closeDialog() {
  if (!isLeaving) history.back();
  isLeaving = true;
}

for (const dialog of document.querySelectorAll("dialog")) {
  // A selection that is dragged past the edge also ends in a click on the backdrop.
  let isPressedOutside = false;
  dialog.addEventListener("pointerdown", ({ target }) => (isPressedOutside = target === dialog));
  dialog.addEventListener("pointerup", ({ target }) => (isPressedOutside &&= target === dialog));
  dialog.addEventListener("click", () => isPressedOutside && closeDialog());
  dialog.querySelector(".close").addEventListener("click", closeDialog);
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    closeDialog();
  });
  addEventListener("popstate", () => {
    isLeaving = isPressedOutside = false;
    if (!dialog.open) return;
    dialog.close();
    restoreFocus();
  });
}
