// The findings, and the tables of topics, aspects, ratings and groups.

const PARTS_OF_A_TOPIC = 8, QUOTES = 3;
const shown = { aspects: 15, columns: 6, groups: 20 };
const unfolded = new Set();

const complaintsOn = (name) =>
  allMentions.filter((mention) => NAMES[MAIN][mention[MAIN]] === name && polarity(mention) < 0);

function drawFindings() {
  byId("findings").replaceChildren(...legend.findings.map(({ kind, by, subject, text, reviews: numbers }) => {
    const behind = numbers.map((index) => reviews[index]);
    const mentions = behind.flatMap((review) => review.mentions.filter((m) => NAMES[by][m[by]] === subject));
    const click = () => openReviews(text, mentions, behind);
    return html("li", { class: kind }, html("button", { type: "button", click }, text));
  }));
}

function ordered(mentions, by, order) {
  const subjects = rank(mentions, by).map(([index, found]) => ({ index, found, score: netSentiment(found) }));
  // By the cautious end of the interval, so that a single mention doesn't lead the list.
  if (order === "praised") subjects.sort((a, b) => b.score.low - a.score.low);
  if (order === "criticised") subjects.sort((a, b) => a.score.high - b.score.high);
  return subjects;
}

const columnNames = (by) =>
  [by, "mentions", ...legend.labels.map((label) => label.name), "net sentiment", "of reviews", "usual words"];

// `title` names the row in the dialogs that its numbers open.
function subjectRow(heading, title, { found, score }, total, attributes = {}) {
  const byLabel = groupBy(found, (mention) => mention.label);
  // Complaints often have no opinion word, so a faulted subject's commonest words would be praise.
  const commonest = Math.max(...[...byLabel.values()].map((own) => own.length));
  const typical = found.filter((mention) => byLabel.get(mention.label).length === commonest);
  const opinions = rank(typical.filter((mention) => mention.opinion >= 0), "opinion");
  return html("tr", attributes,
    html("th", { scope: "row" }, heading),
    html("td", { "data-name": "in all" }, opener(number(found.length), title, found)),
    legend.labels.map((label, i) => html("td", { "data-name": label.name },
      byLabel.has(i) ? opener(number(byLabel.get(i).length), `${title}, ${label.name}`, byLabel.get(i)) : "0")),
    html("td", { class: "net" },
      opener(netText(score), title, found, { class: netClass(score) }), hasPolarity ? gauge(score, netClass(score)) : ""),
    html("td", { "data-name": "of reviews" }, percent(reviewCount(found) / total)),
    html("td", { class: "words" }, opinions.slice(0, 3).map(([opinion, said]) =>
      opener(`${legend.opinions[opinion]} (${number(said.length)})`, `${title}, ${legend.opinions[opinion]}`, said))));
}

function unfolder(key, name) {
  const click = () => {
    if (!unfolded.delete(key)) unfolded.add(key);
    draw();
    byId(key).focus();
  };
  return html("button", { type: "button", id: key, class: "fold", "aria-expanded": unfolded.has(key), click }, name);
}

// A topic's key points, or its largest aspects if there are none, and then the rest. They add up.
function partsOf(topic, order) {
  const by = legend.titles.length ? "key_point" : "aspect";
  const largest = rank(topic.found, by).map(([index]) => index).filter((index) => index >= 0);
  const named = new Set(by === "aspect" ? largest.slice(0, PARTS_OF_A_TOPIC) : largest);
  const parts = ordered(topic.found, by, order).filter(({ index }) => named.has(index)).map((part) => ({
    ...part, name: NAMES[by][part.index], point: by === "key_point" && legend.keyPoints.find((x) => x.index === part.index),
  }));
  const found = topic.found.filter((mention) => !named.has(mention[by]));
  const name = by === "aspect" ? "(other aspects)" : legend.noKeyPoint;
  return found.length ? [...parts, { index: "rest", name, found, score: netSentiment(found) }] : parts;
}

function topicRows(topic, total, order) {
  const name = legend.topics[topic.index], key = `topic-${topic.index}`;
  const row = subjectRow(unfolder(key, name), `${name} (topic)`, topic, total);
  if (!unfolded.has(key)) return [row];
  return [row, ...partsOf(topic, order).flatMap((part) => {
    const inner = `${key}-${part.index}`;
    const rows = [subjectRow(unfolder(inner, part.name), `${part.name} in ${name}`, part, total, { class: "inner" })];
    const cell = () => html("td", { colspan: columnNames("topic").length }, quotesOf(part.found, part.point, QUOTES));
    return unfolded.has(inner) ? [...rows, html("tr", { class: "quotes" }, cell())] : rows;
  })];
}

function drawTopics({ mentions, pool }, order) {
  const rows = ordered(mentions, "topic", order).flatMap((topic) => topicRows(topic, pool.length, order));
  table(byId("topics"), columnNames("topic"), rows);
}

function drawAspects({ mentions, pool }, order) {
  const aspects = ordered(mentions, "aspect", order);
  const row = (aspect) => subjectRow(legend.aspects[aspect.index], legend.aspects[aspect.index], aspect, pool.length);
  table(byId("aspects"), columnNames("aspect"), aspects.slice(0, shown.aspects).map(row));
  byId("more-aspects").hidden = shown.aspects >= aspects.length;
}

function drawDrivers() {
  const scale = Math.max(...legend.drivers.flatMap(({ low, high }) => [-low, high]));
  const signed = (value) => value.toFixed(1).replace(/^-0\.0$/, "0.0").replace("-", "\u2212");
  const rows = legend.drivers.map(({ subject, reviews: count, effect, low, high }) => {
    const classes = low < 0 && high > 0 ? "level uncertain" : tone(effect);
    return html("tr", {},
      html("th", { scope: "row" }, subject),
      html("td", {}, opener(number(count), `Complaints about ${subject}`, complaintsOn(subject))),
      html("td", { class: `net ${classes}` }, `${signed(effect)} (${signed(low)} to ${signed(high)})`,
        gauge({ net: effect / scale, low: low / scale, high: high / scale }, classes)));
  });
  table(byId("drivers"), [MAIN, "reviews that fault it", `difference in ${legend.ratingColumn}`], rows);
}

function valuesInOrder(column) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...legend.groups[column].values.entries()].sort((a, b) => compare(a[1], b[1]));
}

function drawGroups(mentions, column) {
  const { name, values } = legend.groups[column], ranked = rank(mentions, MAIN);
  const compared = ranked.slice(0, shown.columns).map(([index, found]) => [NAMES[MAIN][index], found]);
  const subjects = [[`all ${MAIN}s`, mentions], ...compared]
    .map(([subject, found]) => [subject, groupBy(found, (mention) => mention.review.groups[column])]);
  const bySize = [...subjects[0][1]].sort((a, b) => b[1].length - a[1].length).map(([value]) => value);
  const largest = new Set(bySize.slice(0, shown.groups));
  const body = valuesInOrder(column).filter(([value]) => largest.has(value)).map(([value]) =>
    html("tr", {}, html("th", { scope: "row" }, values[value]), subjects.map(([subject, byValue]) => {
      const found = byValue.get(value), score = found && netSentiment(found);
      const title = `${subject}, ${name}: ${values[value]}`;
      return html("td", {}, found
        ? opener(`${netText(score)} (${number(found.length)})`, title, found, { class: netClass(score) }) : "");
    })));
  byId("groups-title").textContent = `By ${name}`;
  table(byId("groups"), [name, ...subjects.map(([subject]) => subject)], body);
  byId("more-groups").hidden = largest.size === bySize.length;
  byId("more-groups").textContent = `More rows: these are the largest ${largest.size} of ${bySize.length}`;
  byId("more-columns").hidden = shown.columns >= ranked.length;
}
