// The controls' values live in the address, so that Back works and a view can be linked.

import { controls, listGroupValues } from "./filters.js";

function currentHash() {
  const firstValue = (control) => control.options?.[0]?.value ?? "";
  const set = controls.filter((control) => control.value !== firstValue(control));
  return `#${new URLSearchParams(set.map(({ name, value }) => [name, value]))}`;
}

export const isAddressCurrent = () => currentHash() === (location.hash || "#");

export function readAddress() {
  const stored = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) {
    control.value = stored.get(control.name) ?? "";
    if (control.selectedIndex < 0) control.selectedIndex = 0;
    if (control.name === "group") listGroupValues();
  }
}

/** Typing on in the search box is one step back, not one for each letter. */
export function writeAddress(changed) {
  if (isAddressCurrent()) return;
  const isTypingOn = changed === "search" && history.state === "search";
  history[isTypingOn ? "replaceState" : "pushState"](changed, "", currentHash());
}
