// A dialog is a step in the history, and every way to close it is a step back.

let isLeaving = false;

export function openDialog(dialog) {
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
    dialog.close();
  });
}
