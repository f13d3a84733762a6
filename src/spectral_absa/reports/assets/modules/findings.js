// What was fitted and tested when the report was made: the findings, and the effects on the rating.

import { withPolarity } from "./counts.js";
import { allMentions, legend, MAIN, reviews } from "./data.js";
import { byId, fillTable, gauge, html, scoreClass } from "./elements.js";
import { opener } from "./reviews.js";
import { number } from "./wording.js";

const mentionsAbout = (among, by, name, sign) =>
  withPolarity(among.flatMap((x) => x.mentions), sign).filter((mention) => mention[by] === name);

function findingItem({ kind, by, subject, text, reviews: numbers, polarity }) {
  const behind = numbers.map((index) => reviews[index]);
  const list = {
    title: text,
    found: mentionsAbout(behind, by, subject, polarity),
    reviews: behind,
  };
  return html("li", { class: kind }, opener(text, list, { "aria-label": text }));
}

export function drawFindings() {
  byId("findings").replaceChildren(...legend.findings.map(findingItem));
}

export function drawDrivers() {
  const rated = withPolarity(allMentions, -1).filter(({ review }) => review.rating !== null);
  const complaints = Map.groupBy(rated, (mention) => mention[MAIN]);
  const scale = Math.max(...legend.drivers.flatMap(({ low, high }) => [-low, high]));
  const signed = (value) => value.toFixed(1).replace(/^-0\.0$/, "0.0").replace("-", "−");
  const rows = legend.drivers.map(({ subject, reviews: count, effect, low, high }) => {
    const title = `Rated reviews that fault ${subject}`;
    const found = complaints.get(subject) ?? [];
    const uncertain = low < 0 && high > 0;
    const scaled = { value: effect / scale, low: low / scale, high: high / scale };
    const score = { ...scaled, sign: uncertain ? 0 : effect, uncertain };
    const text = `${signed(effect)} (${signed(low)} to ${signed(high)})`;
    return html("tr", {}, [
      html("th", { scope: "row" }, subject),
      html("td", {}, opener(number(count), { title, found })),
      html("td", { class: `net ${scoreClass(score)}` }, text, gauge(score)),
    ]);
  });
  const headings = [MAIN, "rated reviews that fault it", `difference in ${legend.ratingColumn}`];
  fillTable(byId("drivers"), headings, rows);
}
