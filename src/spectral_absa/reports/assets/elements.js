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
