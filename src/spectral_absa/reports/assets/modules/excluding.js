// The buttons that mark a quote as not belonging to its key point or topic.

import { correct, corrections, entries, sameWords, takeBack } from "./corrections.js";
import { button } from "./elements.js";
import { quoted } from "./wording.js";

/** A `subject` is the `name` of a key point or a topic, and `by` says which. */
export const isCorrectable = (subject) => Boolean(subject && entries[subject.by].has(subject.name));

export const belongs = (mention, { by, name }) => mention[by] === name;

/** It is a toggle: where the mention is out already, it puts it back. */
export function excluder(mention, subject, text) {
  const isOut = !belongs(mention, subject);
  const isItsExclusion = (x) =>
    x.action === "exclude" && x.by === subject.by && x.name === subject.name &&
    sameWords(x.text) === sameWords(mention.statement);
  const click = () =>
    isOut
      ? takeBack(corrections.findLast(isItsExclusion))
      : correct({ action: "exclude", ...subject, text: mention.statement });
  const title = `${quoted(mention.statement)} doesn't belong in ${quoted(subject.name)}`;
  return button(text, { class: "edit", title, "aria-label": title, "aria-pressed": isOut, click });
}
