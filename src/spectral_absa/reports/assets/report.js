// The page as a whole: what it shows, and when it is drawn anew.

function drawNotes() {
  const openers = Object.entries(legend.leftOut).map(([name, rows]) => {
    const shown = rows.map(([number, text, error]) => ({ number, text, error, rating: null, groups: [] }));
    return opener(name, "Left out", [], {}, shown);
  });
  const notes = legend.notes.map((note) => html("p", { class: "note" }, note));
  byId("notes").replaceChildren(...notes, html("p", { class: "note" }, openers.length ? ["See: ", ...dotted(openers)] : []));
}

function drawTotals({ chosen, mentions }) {
  const silent = chosen.filter((review) => !review.mentions.length);
  const parts = [
    opener(counted(chosen.length, "review"), "Reviews", mentions, {}, chosen),
    opener(counted(mentions.length, "mention"), "All aspects", mentions),
    silent.length && opener(`${number(silent.length)} with no mention`, "No mention", [], {}, silent),
  ];
  byId("totals").replaceChildren(...dotted(parts.filter(Boolean)));
}

function draw() {
  const now = choices(), selection = select(now), { mentions, pool } = selection;
  const isFiltered = FILTERS.some((name) => now[name]);
  byId("clear").hidden = !isFiltered;
  byId("empty").hidden = mentions.length > 0;
  byId("empty").textContent = isFiltered ? "No mention fits these filters." : "The model found no mentions.";
  byId("results").hidden = !mentions.length;
  byId("order-note").hidden = now.order === "mentions";
  drawTotals(selection);
  drawAspects(selection, now.order);
  if (available.topics) drawTopics(selection, now.order);
  if (available.groups) drawGroups(mentions, +now.group);
  if (available.dates) {
    const [by, index] = now.trend.split("-"), subject = byId("trend-aspect").selectedOptions[0].text;
    drawTrend(by ? mentions.filter((mention) => mention[by] === +index) : mentions, pool, subject, now);
  }
}

function change(name) {
  if (name === "group") listValues();
  storeState(name);
  draw();
}

function showMore(kind, button) {
  shown[kind] *= 3;
  draw();
  if (button.hidden) button.parentElement.querySelector("tbody tr:last-child button")?.focus();
}

const available = {
  findings: legend.findings.length > 0,
  topics: legend.topics.length > 0,
  drivers: legend.drivers.length > 0,
  groups: legend.groups.length > 0,
  dates: legend.usualDays.length > 0,
};
for (const part of document.querySelectorAll("[data-needs]")) part.hidden = !available[part.dataset.needs];
byId("few").textContent = `A question mark and a hollow dot mean fewer than ${legend.few} mentions, too few to be sure.`;
setOptions(filters.elements.label, [["", "all"], ...legend.labels.map((label, i) => [i, label.name])]);
setOptions(filters.elements.group, legend.groups.map((group, i) => [i, group.name]));
setOptions(filters.elements.period, [["", "to fit"], ...UNITS.map(({ name }) => [name, name])]);
setOptions(byId("trend-aspect"), [
  ["", "everything"],
  ...legend.keyPoints.slice(0, 100).map(({ index }) => [`key_point-${index}`, `\u201c${legend.titles[index]}\u201d`]),
  ...(available.topics ? rank(allMentions, "topic") : []).map(([i]) => [`topic-${i}`, `${legend.topics[i]} (topic)`]),
  ...rank(allMentions, "aspect").slice(0, 200).map(([i]) => [`aspect-${i}`, legend.aspects[i]]),
]);
drawNotes();
drawOpening();
drawFindings();
if (available.drivers) drawDrivers();

for (const control of controls) control.addEventListener("input", () => change(control.name));
filters.addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => {
  for (const name of FILTERS) filters.elements[name].value = "";
  change("clear");
  filters.elements.search.focus();
});
for (const kind of ["aspects", "columns", "groups"]) {
  byId(`more-${kind}`).addEventListener("click", (event) => showMore(kind, event.target));
}
byId("reviews").addEventListener("click", (event) => {
  if (event.target === event.currentTarget) event.target.close();  // on the backdrop
});
addEventListener("beforeprint", () => byId("reviews").open && showMoreReviews(Infinity));
const restore = () => { restoreState(); draw(); };
for (const event of ["pageshow", "popstate"]) addEventListener(event, restore);
restore();
