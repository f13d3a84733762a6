// Keeping the keyboard's place while the page is drawn anew.

import { byId } from "./elements.js";

const buttonsIn = (part) =>
  [...part?.querySelectorAll("button") ?? []].filter((button) => button.checkVisibility());

/**
 * Returns a function that finds the place again, if the element with the focus is gone by then:
 * the element of the same id, or else the button that has taken its place.
 */
export function rememberFocus() {
  const element = document.activeElement;
  const part = element.parentElement?.closest("[id]");
  const place = buttonsIn(part).indexOf(element);
  return () => {
    if (element.checkVisibility()) return;
    const twin = byId(element.id);
    const buttons = buttonsIn(byId(part?.id));
    const heir = twin?.checkVisibility() ? twin : buttons[place] ?? buttons.at(-1);
    (heir ?? buttonsIn(document)[0])?.focus();
  };
}
