// What the page opens with: the leading key points of each kind, on all the reviews.

import { isRegrouped } from "./corrections.js";
import { largestFirst, rank, reviewsOf, withPolarity } from "./counts.js";
import { allMentions, legend, reviews } from "./data.js";
import { editButton } from "./editor.js";
import { byId, dotted, html, Limit, note, svg } from "./elements.js";
import { quoteBlocks } from "./quotes.js";
import { opener } from "./reviews.js";
import { capital, counted, number, percent, quoted } from "./wording.js";

const { headings, leading, ranking, coverage } = legend.opening;
const limits = {
  complaint: new Limit("kinds of complaint", leading),
  request: new Limit("kinds of request", leading),
  praise: new Limit("kinds of praise", leading),
};

const originalKey = (mention) => `${mention.polarity} ${mention.originalKeyPoint}`;
const originalMentions = Map.groupBy(allMentions, originalKey);
const originalPoints = new Map(
  legend.keyPoints.map((point) => [`${point.kind === "praise" ? 1 : -1} ${point.name}`, point]),
);

/** Its rating and trend were tested on its original mentions, and say nothing of others. */
function toPoint({ name, found }) {
  const origins = [...Map.groupBy(found, originalKey)].sort((a, b) => b[1].length - a[1].length);
  const [[key]] = origins;
  const { kind, rating, trend } = originalPoints.get(key);
  const isIntact = origins.length === 1 && found.length === originalMentions.get(key).length;
  const tested = isIntact ? { rating, trend } : { isUntested: Boolean(rating || trend) };
  return { name, found, kind, size: reviewsOf(found).length, ...tested };
}

/** As `Overview` in overview.py ranks them. */
function rankedKeyPoints() {
  const assigned = allMentions.filter((mention) => mention.key_point !== legend.noKeyPoint);
  const points = [-1, 1].flatMap((sign) => rank(withPolarity(assigned, sign), "key_point"));
  return largestFirst(points.map(toPoint), (point) => point.size);
}

function currentCoverage() {
  if (!isRegrouped()) return coverage;
  const complaints = withPolarity(allMentions, -1);
  const inside = complaints.filter((mention) => mention.key_point !== legend.noKeyPoint);
  return `Of ${counted(complaints.length, "complaint")}, ${
    number(inside.length)
  } are in a key point.`;
}

function trendNote({ word, detail }) {
  if (!detail) return note("No clear change over time");
  return html("p", { class: `note ${word}` }, `${capital(word)}. ${detail}`);
}

function pointItem({ name, found, size, rating, trend, isUntested }, largest) {
  const list = { title: name, found, subject: { by: "key_point", name } };
  const ratingName = isRegrouped() ? "rating before your corrections" : "rating";
  const bar = { viewBox: "0 0 100 4", preserveAspectRatio: "none", "aria-hidden": true };
  const share = `${counted(size, "review")}, ${percent(size / reviews.length)}`;
  return html("li", {}, [
    html("div", { class: "point" }, [
      html("header", {}, html("h3", { dir: "auto" }, name), editButton(list.subject)),
      opener(share, list, { class: "size" }),
      svg("svg", { class: "bar", ...bar }, svg("rect", { width: 100 * size / largest, height: 4 })),
      note(dotted([rank(found, "topic")[0].name, rating && `${ratingName}: ${rating}`])),
      trend ? trendNote(trend) : "",
      isUntested ? note("Corrected. Its rating and trend need a new report.") : "",
    ]),
    html("div", { class: "said" }, quoteBlocks(list)),
  ]);
}

function kindSection(kind, points) {
  const rated = `The rating (column ${quoted(legend.ratingColumn)}) is compared with that of ` +
    "similar reviews without the complaint, with a 95% interval.";
  const notes = [
    ranking,
    kind === "complaint" && currentCoverage(),
    points.some((x) => x.rating) && rated,
  ];
  const items = points.slice(0, limits[kind].most).map((x) => pointItem(x, points[0].size));
  return html("section", { class: `${kind} unfiltered` }, [
    html("h2", {}, headings[kind]),
    note(notes.filter(Boolean).join(" ")),
    html("ol", { id: kind, class: "points" }, items),
    limits[kind].line(points.length),
  ]);
}

export function drawOpening() {
  const byKind = Map.groupBy(rankedKeyPoints(), (point) => point.kind);
  const kinds = Object.keys(headings).filter((kind) => byKind.has(kind));
  byId("opening").replaceChildren(...kinds.map((kind) => kindSection(kind, byKind.get(kind))));
}
