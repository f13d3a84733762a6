// Building the page. Strings only ever become text nodes, never markup.

import { number } from "./wording.js";

/** @returns {any} */
export const byId = (id) => document.getElementById(id);

/** An attribute that is a function listens to the event of its name. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) element.append(child);
  return element;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, attributes) => html("button", { type: "button", ...attributes }, text);

export const note = (...children) => html("p", { class: "note" }, ...children);

export const dotted = (parts) => parts.filter(Boolean).flatMap((part) => [" · ", part]).slice(1);

export const tone = (sign) => (sign > 0 ? "up" : sign < 0 ? "down" : "level");

export const scoreClass = ({ sign, uncertain }) => `${tone(sign)}${uncertain ? " uncertain" : ""}`;

/** Give a menu its options, as pairs of a value and a text. It keeps its choice if it can. */
export function setOptions(menu, options) {
  const before = menu.value;
  menu.replaceChildren(...options.map(([value, text]) => html("option", { value }, text)));
  if (options.some(([value]) => value === before)) menu.value = before;
}

export function fillTable(table, headings, rows) {
  const head = html("tr", {}, headings.map((name) => html("th", { scope: "col" }, name)));
  table.replaceChildren(html("thead", {}, head), html("tbody", {}, rows));
}

/** A dot with its interval, on an axis from -1 to 1. */
export function gauge(score) {
  const x = (value) => 64 + 58 * value;
  const frame = { viewBox: "0 0 128 16", class: `gauge ${scoreClass(score)}`, "aria-hidden": true };
  return svg("svg", frame, [
    svg("line", { class: "axis", x1: x(-1), x2: x(1), y1: 8, y2: 8 }),
    svg("line", { class: "zero", x1: x(0), x2: x(0), y1: 1, y2: 15 }),
    svg("line", { class: "interval", x1: x(score.low), x2: x(score.high), y1: 8, y2: 8 }),
    svg("circle", { cx: x(score.value), cy: 8, r: 4 }),
  ]);
}

/** Draw the page anew, once the current event has changed what it shows. */
export const redraw = () => dispatchEvent(new Event("redraw"));

/** How much of a long list is shown. */
export class Limit {
  constructor(noun, most) {
    this.noun = noun;
    this.least = this.most = most;
  }

  /** A line that says what is left out, on paper too, with a button for more. */
  line(total, most = this.most) {
    const id = `more-${this.noun.replaceAll(" ", "-")}`;
    if (total <= this.least) return "";
    if (total <= most) {
      return html("p", { id, class: "note", tabindex: -1 }, `All ${number(total)} ${this.noun}.`);
    }
    const click = () => {
      this.most *= 3;
      redraw();
    };
    const more = button(`More ${this.noun}`, { id, class: "action", click });
    return note(`These are the top ${number(most)} of ${number(total)} ${this.noun}. `, more);
  }
}
