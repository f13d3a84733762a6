// The table that compares groups of reviews.

import { largestFirst, netSentiment, rank, reviewsOf, shareOfReviews } from "./counts.js";
import { hasPolarity, legend, MAIN } from "./data.js";
import { byId, fillTable, html, Limit, scoreClass } from "./elements.js";
import { choices, groupColumn } from "./filters.js";
import { opener } from "./reviews.js";
import { naturalOrder, netText, number, shareText } from "./wording.js";

const rowLimit = new Limit("groups", 20);
const columnLimit = new Limit(`${MAIN}s`, 6);

/** Net sentiment says nothing of mentions that all have one sentiment. Their share does. */
function groupMeasure(label) {
  if (hasPolarity && !label) {
    const key = "Net sentiment, with the number of mentions in brackets.";
    return { key, at: netSentiment, text: netText, count: (found) => found.length };
  }
  const key = `The share of each group's reviews that have a ${label} mention, with their number ` +
    `in brackets. A question mark means fewer than ${legend.few} reviews.`;
  return { key, at: shareOfReviews, text: shareText, count: (found) => reviewsOf(found).length };
}

/** Paper takes every group, and no more columns than fit across it. */
export function drawGroups({ mentions, pool }, isPrinting) {
  const { group: heading, label } = choices();
  const column = groupColumn();
  const measure = groupMeasure(label);
  const rowCount = isPrinting ? Infinity : rowLimit.most;
  const columnCount = isPrinting ? columnLimit.least : columnLimit.most;

  const ranked = rank(mentions, MAIN).filter(({ name }) => name !== legend.noTopic);
  const subjects = [{ name: `all ${MAIN}s`, found: mentions }, ...ranked.slice(0, columnCount)]
    .map(({ name, found }) => ({
      name,
      byGroup: Map.groupBy(found, (x) => x.review.groups[column]),
    }));
  const groups = [...Map.groupBy(pool, (review) => review.groups[column])]
    .map(([name, reviews]) => ({ name, reviews }));
  const largest = largestFirst(groups, ({ reviews }) => reviews.length).slice(0, rowCount);

  const rows = largest.sort((a, b) => naturalOrder(a.name, b.name)).map(({ name, reviews }) => {
    const title = `${heading}: ${name}`;
    const cells = subjects.map((subject) => {
      const found = subject.byGroup.get(name);
      if (!found) return html("td", {}, label ? "0%" : "");
      const score = measure.at(found, reviews.length);
      const text = `${measure.text(score)} (${number(measure.count(found))})`;
      const list = { title: `${subject.name}, ${title}`, found };
      return html("td", {}, opener(text, list, { class: scoreClass(score) }));
    });
    const whole = { title, found: subjects[0].byGroup.get(name) ?? [], reviews };
    const size = html("td", {}, opener(number(reviews.length), whole));
    return html("tr", {}, html("th", { scope: "row" }, name), size, cells);
  });
  byId("groups-title").textContent = `By ${heading}`;
  byId("groups-note").textContent = measure.key;
  fillTable(byId("groups"), [heading, "reviews", ...subjects.map(({ name }) => name)], rows);
  byId("groups-rest").replaceChildren(
    rowLimit.line(groups.length, rowCount),
    columnLimit.line(ranked.length, columnCount),
  );
}
