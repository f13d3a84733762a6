// What the page opens with: the leading key points of each kind, on all the reviews.

function pointItem(point, largest) {
  const title = legend.titles[point.index], found = mentionsOf(point), count = reviewCount(found);
  const bar = svg("svg", { viewBox: "0 0 100 4", preserveAspectRatio: "none", class: "bar", "aria-hidden": true },
    svg("rect", { width: 100 * count / largest, height: 4 }));
  const trend = point.trend && html("p", { class: `note ${point.trend.detail && point.trend.word}` },
    point.trend.detail ? `${capital(point.trend.word)}. ${point.trend.detail}` : "No clear change over time");
  const facts = [point.topic, point.rating && `rating: ${point.rating}`].filter(Boolean);
  return html("li", {},
    html("div", { class: "point" },
      html("h3", { dir: "auto" }, title),
      opener(`${counted(count, "review")}, ${percent(count / reviews.length)}`, title, found, { class: "size" }),
      bar,
      html("p", { class: "note" }, dotted(facts)),
      trend ?? ""),
    html("div", { class: "said" }, typicalQuotes(point).map(({ block }) => block)));
}

function drawKind(kind, points) {
  const list = html("ol", { id: kind, class: "points" }), largest = reviewCount(mentionsOf(points[0]));
  const more = html("button", { type: "button", class: "more" });
  const showNext = () => {
    const next = points.slice(list.children.length, list.children.length * 3 || legend.opening.leading);
    list.append(...next.map((point) => pointItem(point, largest)));
    more.hidden = list.children.length === points.length;
    more.textContent = `More: these are the first ${list.children.length} of ${points.length}`;
  };
  more.addEventListener("click", showNext);
  showNext();
  const { headings, ranking, coverage } = legend.opening;
  const rated = points.some((point) => point.rating)
    ? ` The rating (column \u201c${legend.ratingColumn}\u201d) is compared with that of similar reviews without the complaint, with a 95% interval.` : "";
  return html("section", { class: kind },
    html("h2", {}, headings[kind]),
    html("p", { class: "note" }, kind === "complaint" ? `${ranking} ${coverage}${rated}` : ranking),
    list, more);
}

function drawOpening() {
  const kinds = groupBy(legend.keyPoints, (point) => point.kind);
  byId("opening").replaceChildren(...[...kinds].map(([kind, points]) => drawKind(kind, points)));
}
