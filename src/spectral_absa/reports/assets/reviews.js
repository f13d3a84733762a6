// The reviews behind a number.

const PAGE = 50;

// A button that opens the reviews of these mentions, or else the reviews given.
function opener(text, title, mentions, attributes = {}, shown = null) {
  const click = () => openReviews(title, mentions, shown);
  return html("button", { type: "button", "aria-label": `${title}: ${text}`, click, ...attributes }, text);
}

function openReviews(title, mentions, shown) {
  const marked = groupBy(mentions, (mention) => mention.review);
  const all = shown ?? [...marked.keys()];
  const list = byId("reviews-list"), more = byId("more-reviews");
  more.onclick = () => {
    const next = all.slice(list.children.length, list.children.length + PAGE);
    list.append(...next.map((review) => reviewItem(review, marked.get(review) ?? [])));
    more.hidden = list.children.length === all.length;
  };
  byId("reviews-title").textContent = title;
  byId("reviews-count").textContent =
    `${counted(mentions.length, "mention")} in ${counted(all.length, "review")}`;
  list.replaceChildren();
  more.onclick();
  byId("reviews").showModal();
  byId("reviews").scrollTop = 0;
}

function reviewItem(review, mentions) {
  const groups = legend.groups.map(({ name, values }, i) => `${name}: ${values[review.groups[i]]}`);
  const facts = [`Row ${review.number}`, review.day, ...groups, review.error].filter(Boolean);
  const verdicts = mentions.map((m) => `${legend.aspects[m.aspect]}: ${legend.labels[m.label].name}`);
  return html("li", {},
    html("p", { class: "text", dir: "auto" }, highlight(review.text, mentions)),
    html("p", { class: "note" }, [...new Set(verdicts), ...facts].join(" \u00b7 ")));
}

function highlight(text, mentions) {
  const characters = [...text];  // offsets count code points, not UTF-16 units
  const spans = mentions.flatMap((mention) => [
    { start: mention.spans[0], end: mention.spans[1], role: "aspect", mention },
    { start: mention.spans[2], end: mention.spans[3], role: "opinion", mention },
  ]);
  const cuts = [...new Set([0, characters.length, ...spans.flatMap((s) => [s.start, s.end])])];
  cuts.sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const piece = characters.slice(cuts[i], end).join("");
    const span = spans.find((s) => s.start <= cuts[i] && end <= s.end);
    return span ? html("mark", { class: `${span.role} ${tone(polarity(span.mention))}` }, piece) : piece;
  });
}
