// The page on which to try a text. Strings only ever become text nodes, never markup.

const COMMA = /[,\uff0c\u3001\u060c]/;
const ROLES = ["aspect", "opinion"];

const find = (selector) => document.querySelector(selector);
let latest = new AbortController();

find("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  const fields = Object.fromEntries(new FormData(event.target));
  showStatus("Analysing\u2026", true);
  try {
    const mentions = await ask(fields, signal);
    signal.throwIfAborted();
    showAnswer(fields.text, mentions);
  } catch (error) {
    if (!signal.aborted) showStatus(`No answer: ${error.message}`);
  }
});

async function ask({ text, aspects, token }, signal) {
  const named = aspects.split(COMMA).map((aspect) => aspect.trim()).filter(Boolean);
  const { routes } = await fetchJson("health", { signal });
  const wanted = named.length ? "classify" : "analyze";
  return fetchJson(routes.includes(wanted) ? wanted : routes[0], {
    signal,
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
    body: JSON.stringify({ inputs: text, parameters: named.length ? { aspects: named } : {} }),
  });
}

async function fetchJson(path, options) {
  const response = await fetch(new Request(path, options)).catch(() => {
    throw new Error("the server can't be reached");
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({})); // a proxy's error is no JSON
  throw new Error(detail ?? `the server gave status ${response.status}`);
}

function showStatus(message, isBusy = false) {
  find("#status").textContent = message;
  find("progress").hidden = !isBusy;
  find("#answer").hidden = true;
}

function showAnswer(text, mentions) {
  const count = mentions.length;
  showStatus(count ? `${count} mention${count === 1 ? "" : "s"}.` : "Nothing found.");
  fill(find("#marked"), marked(text, mentions));
  // Whatever keys the model and its topics give become columns.
  const keys = [...new Set(mentions.flatMap(Object.keys))].filter((key) => key !== "scores");
  const row = (tag, cells) => element("tr", cells.map((cell) => element(tag, [cell])));
  fill(find("thead"), [row("th", keys.map((key) => key.replaceAll("_", " ")))]);
  fill(find("tbody"), mentions.map((mention) => row("td", keys.map((key) => shown(mention[key])))));
  find("#answer").hidden = !count;
}

function shown(value) {
  if (typeof value === "number") return value.toFixed(2);
  if (typeof value === "boolean") return value ? "yes" : "";
  return String(value?.text ?? value ?? "");
}

// The text in pieces, cut wherever a span starts or ends, since spans may overlap.
function marked(text, mentions) {
  const characters = [...text]; // offsets count code points, as Python does
  const spans = mentions.flatMap((mention) =>
    ROLES.filter((role) => mention[role]).map((role) => ({ ...mention[role], role, mention })));
  const ends = spans.flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set([0, ...ends, characters.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const piece = characters.slice(cuts[index], end).join("");
    const over = spans.filter((span) => span.start < end && end <= span.end);
    return over.length ? mark(piece, over) : piece;
  });
}

function mark(piece, spans) {
  const sentiments = [...new Set(spans.map((span) => span.mention.sentiment))];
  const tone = ["positive", "negative"].filter((name) => sentiments.every((x) => x === name));
  const className = [...new Set(spans.map((span) => span.role)), ...tone].join(" ");
  return Object.assign(element("mark", [piece]), { className, title: sentiments.join(", ") });
}

function element(tag, children) {
  return fill(document.createElement(tag), children);
}

function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  return parent;
}
