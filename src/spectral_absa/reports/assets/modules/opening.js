// What the page opens with: the leading key points of each kind, on all the reviews.

import { largestFirst, rank, reviewsOf, withPolarity } from "./counts.js";
import { allMentions, legend, reviews } from "./data.js";
import { byId, dotted, html, Limit, note, svg } from "./elements.js";
import { quoteBlocks } from "./quotes.js";
import { opener } from "./reviews.js";
import { capital, counted, percent, quoted } from "./wording.js";

const { headings, leading, ranking, coverage } = legend.opening;
const limits = {
  complaint: new Limit("complaints", leading),
  request: new Limit("requests", leading),
  praise: new Limit("points of praise", leading),
};

/** As `Overview` in overview.py ranks them. */
function rankedKeyPoints() {
  const points = legend.keyPoints.map((point) => {
    const said = withPolarity(allMentions, point.kind === "praise" ? 1 : -1);
    const found = said.filter((mention) => mention.key_point === point.name);
    return { ...point, found, size: reviewsOf(found).length };
  });
  return largestFirst(points, (point) => point.size);
}

function trendNote({ word, detail }) {
  if (!detail) return note("No clear change over time");
  return html("p", { class: `note ${word}` }, `${capital(word)}. ${detail}`);
}

function pointItem({ name, found, size, rating, trend }, largest) {
  const bar = { viewBox: "0 0 100 4", preserveAspectRatio: "none", "aria-hidden": true };
  const share = `${counted(size, "review")}, ${percent(size / reviews.length)}`;
  return html("li", {}, [
    html("div", { class: "point" }, [
      html("h3", { dir: "auto" }, name),
      opener(share, { title: name, found }, { class: "size" }),
      svg("svg", { class: "bar", ...bar }, svg("rect", { width: 100 * size / largest, height: 4 })),
      note(dotted([rank(found, "topic")[0].name, rating && `rating: ${rating}`])),
      trend ? trendNote(trend) : "",
    ]),
    html("div", { class: "said" }, quoteBlocks(found)),
  ]);
}

function kindSection(kind, points) {
  const rated = `The rating (column ${quoted(legend.ratingColumn)}) is compared with that of ` +
    "similar reviews without the complaint, with a 95% interval.";
  const notes = [ranking, kind === "complaint" && coverage, points.some((x) => x.rating) && rated];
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
