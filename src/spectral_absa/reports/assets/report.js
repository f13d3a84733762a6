// The filters, the totals and the two tables.

const filters = byId("filters");
const ASPECTS_AT_ONCE = 15, COMPARED_ASPECTS = 6;
let aspectsShown = ASPECTS_AT_ONCE;

function drawTotals({ chosen, mentions }) {
  const silent = chosen.filter((review) => !review.mentions.length && !review.error);
  const failed = chosen.filter((review) => review.error);
  const parts = [
    opener(counted(chosen.length, "review"), "Reviews", mentions, {}, chosen),
    opener(counted(mentions.length, "mention"), "All aspects", mentions),
    silent.length && opener(`${number(silent.length)} with no mention`, "No mention", [], {}, silent),
    failed.length && opener(`${number(failed.length)} not analysed`, "Not analysed", [], {}, failed),
  ];
  byId("totals").replaceChildren(...parts.filter(Boolean).flatMap((part) => [" \u00b7 ", part]).slice(1));
}

function gauge(score) {
  const x = (net) => 64 + 58 * net;
  return svg("svg", { viewBox: "0 0 128 16", class: netClass(score), "aria-hidden": true },
    svg("line", { class: "axis", x1: x(-1), x2: x(1), y1: 8, y2: 8 }),
    svg("line", { class: "zero", x1: x(0), x2: x(0), y1: 1, y2: 15 }),
    svg("line", { class: "interval", x1: x(score.low), x2: x(score.high), y1: 8, y2: 8 }),
    svg("circle", { cx: x(score.net), cy: 8, r: 4 }));
}

function aspectRow({ aspect, found, score }) {
  const name = legend.aspects[aspect], byLabel = groupBy(found, (mention) => mention.label);
  const opinions = largestFirst(groupBy(found.filter((m) => m.opinion >= 0), (m) => m.opinion));
  return html("tr", {},
    html("th", { scope: "row" }, name),
    html("td", { "data-name": "in all" }, opener(number(found.length), name, found)),
    legend.labels.map((label, i) => html("td", { "data-name": label.name },
      byLabel.has(i) ? opener(number(byLabel.get(i).length), `${name}, ${label.name}`, byLabel.get(i)) : "0")),
    html("td", { class: "net" },
      opener(netText(score), name, found, { class: netClass(score) }), hasPolarity ? gauge(score) : ""),
    html("td", { class: "words" }, opinions.slice(0, 4).map(([opinion, said]) =>
      opener(`${legend.opinions[opinion]} (${number(said.length)})`, `${name}, ${legend.opinions[opinion]}`, said))));
}

function table(element, names, body) {
  const head = html("thead", {}, html("tr", {}, names.map((name) => html("th", { scope: "col" }, name))));
  element.replaceChildren(head, html("tbody", {}, body));
}

function drawAspects(ranked) {
  const aspects = ranked.map(([aspect, found]) => ({ aspect, found, score: netSentiment(found) }));
  // By the cautious end of the interval, so that a single mention doesn't lead the list.
  if (byId("order").value === "praised") aspects.sort((a, b) => b.score.low - a.score.low);
  if (byId("order").value === "criticised") aspects.sort((a, b) => a.score.high - b.score.high);
  const names = ["aspect", "mentions", ...legend.labels.map((label) => label.name), "net sentiment", "usual words"];
  table(byId("aspects"), names, aspects.slice(0, aspectsShown).map(aspectRow));
  byId("more-aspects").hidden = aspectsShown >= aspects.length;
}

function drawGroups(mentions, ranked, column) {
  const { name, values } = legend.groups[column];
  const subjects = [["all aspects", mentions], ...ranked.slice(0, COMPARED_ASPECTS).map(([a, found]) => [legend.aspects[a], found])]
    .map(([subject, found]) => [subject, groupBy(found, (mention) => mention.review.groups[column])]);
  const body = valuesInOrder(column).filter(([value]) => subjects[0][1].has(value)).map(([value]) =>
    html("tr", {}, html("th", { scope: "row" }, values[value]), subjects.map(([subject, byValue]) => {
      const found = byValue.get(value), score = found && netSentiment(found);
      const title = `${subject}, ${name}: ${values[value]}`;
      return html("td", {}, found
        ? opener(`${netText(score)} (${number(found.length)})`, title, found, { class: netClass(score) }) : "");
    })));
  byId("groups-title").textContent = `By ${name}`;
  table(byId("groups"), [name, ...subjects.map(([subject]) => subject)], body);
}

function valuesInOrder(column) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...legend.groups[column].values.entries()].sort((a, b) => compare(a[1], b[1]));
}

function draw() {
  const choices = Object.fromEntries(new FormData(filters));
  const selection = select(choices), { mentions } = selection;
  const ranked = largestFirst(groupBy(mentions, (mention) => mention.aspect));
  drawTotals(selection);
  drawAspects(ranked);
  if (legend.groups.length) drawGroups(mentions, ranked, +choices.group);
  if (legend.dateColumn !== null) {
    const menu = byId("trend-aspect");
    setOptions(menu, [["", "all aspects"], ...ranked.slice(0, 200).map(([a]) => [a, legend.aspects[a]])]);
    drawTrend(menu.value ? mentions.filter((m) => m.aspect === +menu.value) : mentions, menu.selectedOptions[0].text);
  }
}

function listValues() {
  const { group, value } = filters.elements;
  value.value = "";
  setOptions(value, [["", "all"], ...(legend.groups.length ? valuesInOrder(+group.value) : [])]);
}

const available = { groups: legend.groups.length > 0, dates: legend.dateColumn !== null };
for (const part of document.querySelectorAll("[data-needs]")) part.hidden = !available[part.dataset.needs];
byId("few").textContent = `A question mark and a hollow dot mean fewer than ${legend.few} mentions, too few to be sure.`;
setOptions(filters.elements.label, [["", "all"], ...legend.labels.map((label, i) => [i, label.name])]);
setOptions(filters.elements.group, legend.groups.map((group, i) => [i, group.name]));
listValues();

filters.elements.group.addEventListener("input", listValues);
filters.addEventListener("submit", (event) => event.preventDefault());
for (const control of [filters, byId("order"), byId("trend-aspect")]) control.addEventListener("input", draw);
byId("more-aspects").addEventListener("click", () => { aspectsShown *= 3; draw(); });
draw();
