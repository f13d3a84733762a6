// The controls, and the reviews that they select.

import { legend, reviews } from "./data.js";
import { byId, setOptions } from "./elements.js";
import { searchPatterns } from "./search.js";
import { naturalOrder, quoted } from "./wording.js";

export const form = byId("filters");
export const controls = [...form.elements].filter((control) => control.name);

/** Those that select reviews, each with its words. The other controls choose how they are shown. */
const FILTERS = {
  search: ({ search }) => `reviews with ${quoted(search.replace(/^"([^"]*)"$/, "$1"))}`,
  label: ({ label }) => `${label} mentions`,
  value: ({ group, value }) => `${group} is ${value}`,
  from: ({ from }) => `from ${from}`,
  to: ({ to }) => `to ${to}`,
};

export const choices = () => Object.fromEntries(controls.map(({ name, value }) => [name, value]));

export const groupColumn = () =>
  legend.groups.findIndex((x) => x.name === form.elements.group.value);

/** The filters that are set, in words, or "". */
export function describeFilters() {
  const now = choices();
  return Object.keys(FILTERS).filter((name) => now[name]).map((name) => FILTERS[name](now)).join(
    ", ",
  );
}

export function clearFilters() {
  for (const name of Object.keys(FILTERS)) form.elements[name].value = "";
}

export function listGroupValues() {
  const values = legend.groups[groupColumn()]?.values.toSorted(naturalOrder) ?? [];
  form.elements.value.value = "";
  setOptions(form.elements.value, [["", "all"], ...values.map((value) => [value, value])]);
}

/** `pool` is the reviews before the filter on sentiment: what shares are shares of. */
export function select() {
  const { search, label, value, from, to } = choices();
  const patterns = searchPatterns(search);
  const column = groupColumn();
  const pool = reviews.filter(({ text, groups, day }) =>
    (!value || groups[column] === value) &&
    (!from || (day && day >= from)) &&
    (!to || (day && day <= to)) &&
    patterns.every((pattern) => text.search(pattern) >= 0)
  );
  const fits = (mention) => !label || mention.label === label;
  const chosen = label ? pool.filter((review) => review.mentions.some(fits)) : pool;
  return { pool, chosen, mentions: chosen.flatMap((review) => review.mentions.filter(fits)) };
}

setOptions(form.elements.label, [["", "all"], ...legend.labels.map(({ name }) => [name, name])]);
setOptions(form.elements.group, legend.groups.map(({ name }) => [name, name]));
