// Building the page. Strings only ever become text nodes, never markup.

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) =>
  `${share <= 0 || share >= 0.02 ? Math.round(100 * share) : share < 0.0005 ? "<0.1" : (100 * share).toFixed(1)}%`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const dotted = (parts) => parts.flatMap((part) => [" \u00b7 ", part]).slice(1);
const tone = (value) => (value > 0 ? "up" : value < 0 ? "down" : "level");
const netClass = ({ net, uncertain }) => `${tone(net)}${uncertain ? " uncertain" : ""}`;

function netText({ net, uncertain }) {
  if (!hasPolarity) return "n/a";
  const sign = net > 0 ? "+" : net < 0 ? "\u2212" : "";
  return `${sign}${Math.round(100 * Math.abs(net))}${uncertain ? "?" : ""}`;
}

function setOptions(menu, options) {
  const before = menu.value;
  menu.replaceChildren(...options.map(([value, text]) => html("option", { value }, text)));
  if (options.some(([value]) => String(value) === before)) menu.value = before;
}

function table(element, names, body) {
  const head = html("thead", {}, html("tr", {}, names.map((name) => html("th", { scope: "col" }, name))));
  element.replaceChildren(head, html("tbody", {}, body));
}

// A dot with its interval, on an axis from -1 to 1.
function gauge({ net, low, high }, classes) {
  const x = (value) => 64 + 58 * value;
  return svg("svg", { viewBox: "0 0 128 16", class: `gauge ${classes}`, "aria-hidden": true },
    svg("line", { class: "axis", x1: x(-1), x2: x(1), y1: 8, y2: 8 }),
    svg("line", { class: "zero", x1: x(0), x2: x(0), y1: 1, y2: 15 }),
    svg("line", { class: "interval", x1: x(low), x2: x(high), y1: 8, y2: 8 }),
    svg("circle", { cx: x(net), cy: 8, r: 4 }));
}
