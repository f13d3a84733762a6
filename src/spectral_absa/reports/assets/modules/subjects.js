// The tables of topics and of aspects.

import { largestFirst, netSentiment, rank, reviewsOf, withPolarity } from "./counts.js";
import { hasPolarity, legend } from "./data.js";
import { editButton } from "./editor.js";
import { button, byId, fillTable, gauge, html, Limit, redraw, scoreClass } from "./elements.js";
import { form } from "./filters.js";
import { quoteBlocks } from "./quotes.js";
import { opener } from "./reviews.js";
import { netText, number, percent } from "./wording.js";

const ASPECTS_OF_A_TOPIC = 8;
const USUAL_WORDS = 3;

/** For each order, the mentions whose reviews it counts, and the heading of that count. */
const ORDERS = {
  mentions: { counts: (found) => found, heading: "reviews" },
  praised: { counts: (found) => withPolarity(found, 1), heading: "reviews that praise it" },
  criticised: { counts: (found) => withPolarity(found, -1), heading: "reviews that fault it" },
};
const currentOrder = () => ORDERS[form.elements.order.value];

const aspectLimit = new Limit("aspects", 15);
const unfolded = new Set();

/** As the findings rank them: by reviews, and what is no subject in particular comes last. */
function ordered(subjects) {
  const order = currentOrder();
  if (order === ORDERS.mentions) return subjects;
  const isGeneral = ({ name }) => legend.general.includes(name);
  const sizeOf = ({ found }) => reviewsOf(order.counts(found)).length;
  return largestFirst(subjects, sizeOf).sort((a, b) => isGeneral(a) - isGeneral(b));
}

/** Under a filter on sentiment, the other sentiments and the net would say nothing. */
const shownLabels = () => (form.elements.label.value ? [] : legend.labels.map(({ name }) => name));

function headingsOf(by) {
  const sentiments = shownLabels().length ? [...shownLabels(), "net sentiment"] : [];
  return [by, "mentions", ...sentiments, currentOrder().heading, "usual words"];
}

function netCell(list) {
  const score = netSentiment(list.found);
  const net = opener(netText(score), list, { class: scoreClass(score) });
  return html("td", { class: "net" }, net, hasPolarity ? gauge(score) : "");
}

/** Those of the commonest sentiment. Complaints often have no opinion word, and praise would lead. */
function usualWords(found) {
  const labels = rank(found, "label");
  const commonest = labels.filter((label) => label.found.length === labels[0].found.length);
  const worded = commonest.flatMap((label) => label.found).filter((mention) => mention.opinion);
  return rank(worded, "opinion").slice(0, USUAL_WORDS);
}

/** `list` is what its numbers open, and `total` the reviews that its share is of. */
function subjectRow(heading, list, total, attributes = {}) {
  const part = (name, found) => ({ ...list, title: `${list.title}, ${name}`, found });
  const cell = (name, ...children) => html("td", { "data-name": name }, ...children);
  const labelCell = (name) => {
    const own = list.found.filter((mention) => mention.label === name);
    return cell(name, own.length ? opener(number(own.length), part(name, own)) : "0");
  };
  const order = currentOrder();
  const counted = order.counts(list.found);
  const size = reviewsOf(counted).length;
  const share = `${number(size)}\u00a0(${percent(size / total)})`;
  const words = usualWords(list.found)
    .map(({ name, found }) => opener(`${name} (${number(found.length)})`, part(name, found)));
  return html("tr", attributes, [
    html("th", { scope: "row" }, heading),
    cell("in all", opener(number(list.found.length), list)),
    ...shownLabels().map(labelCell),
    shownLabels().length ? netCell(list) : "",
    cell(order.heading, size ? opener(share, part(order.heading, counted)) : "0"),
    html("td", { class: "words" }, words),
  ]);
}

function unfolder(id, name) {
  const click = () => {
    if (!unfolded.delete(id)) unfolded.add(id);
    redraw();
  };
  return button(name, { id, class: "fold", "aria-expanded": unfolded.has(id), click });
}

/** A topic's key points, or its largest aspects if there are none, and then the rest. They add up. */
function partsOf(mentions) {
  const hasKeyPoints = legend.titles.length > 0;
  const all = rank(mentions, hasKeyPoints ? "key_point" : "aspect");
  const isNamed = (
    { name },
    i,
  ) => (hasKeyPoints ? name !== legend.noKeyPoint : i < ASPECTS_OF_A_TOPIC);
  const found = all.filter((part, i) => !isNamed(part, i)).flatMap((part) => part.found);
  const rest = { name: hasKeyPoints ? legend.noKeyPoint : "(other aspects)", found };
  return [...ordered(all.filter(isNamed)), ...(found.length ? [rest] : [])];
}

function partRows(topic, { name, found }, total) {
  const id = `part ${topic} ${name}`;
  const isKeyPoint = legend.titles.length && name !== legend.noKeyPoint;
  const subject = isKeyPoint ? { by: "key_point", name } : { by: "topic", name: topic };
  const list = { title: `${name} in ${topic}`, found, subject };
  const heading = html("div", {}, unfolder(id, name), isKeyPoint ? editButton(subject) : "");
  const row = subjectRow(heading, list, total, { class: "inner" });
  if (!unfolded.has(id)) return [row];
  const quotes = html("td", { colspan: headingsOf("topic").length }, quoteBlocks(list));
  return [row, html("tr", { class: "quotes" }, quotes)];
}

function topicRows({ name, found }, total) {
  const id = `topic ${name}`;
  const subject = { by: "topic", name };
  const heading = html("div", {}, unfolder(id, name), editButton(subject));
  const row = subjectRow(heading, { title: `${name} (topic)`, found, subject }, total);
  const parts = unfolded.has(id) ? partsOf(found) : [];
  return [row, ...parts.flatMap((part) => partRows(name, part, total))];
}

export function drawTopics({ mentions, pool }) {
  const rows = ordered(rank(mentions, "topic")).flatMap((topic) => topicRows(topic, pool.length));
  fillTable(byId("topics"), headingsOf("topic"), rows);
}

export function drawAspects({ mentions, pool }) {
  const aspects = ordered(rank(mentions, "aspect"));
  const rows = aspects.slice(0, aspectLimit.most)
    .map(({ name, found }) => subjectRow(name, { title: name, found }, pool.length));
  fillTable(byId("aspects"), headingsOf("aspect"), rows);
  byId("aspects-rest").replaceChildren(aspectLimit.line(aspects.length));
}
