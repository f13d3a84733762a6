// Numbers and names as text.

import { hasPolarity } from "./data.js";

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const capital = (text) => text[0].toUpperCase() + text.slice(1);

export const quoted = (text) => `“${text}”`;

/** As `percent` in findings.py. */
export function percent(share) {
  if (share <= 0 || share >= 0.02) return `${Math.round(100 * share)}%`;
  return share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

export function netText({ value, uncertain = false }) {
  if (!hasPolarity) return "n/a";
  const sign = value > 0 ? "+" : value < 0 ? "−" : "";
  return `${sign}${Math.round(100 * Math.abs(value))}${uncertain ? "?" : ""}`;
}

export const shareText = ({ value, uncertain }) => `${percent(value)}${uncertain ? "?" : ""}`;

/** So that "shop 9" comes before "shop 10". */
export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
