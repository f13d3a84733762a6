// The reviews behind a number.

const PAGE = 50;
let showMoreReviews = () => {};

// A button that opens the reviews of these mentions, or else the reviews given.
function opener(text, title, mentions, attributes = {}, shown = null) {
  const click = () => openReviews(title, mentions, shown);
  return html("button", { type: "button", "aria-label": `${title}: ${text}`, click, ...attributes }, text);
}

function openReviews(title, mentions, shown) {
  const marked = groupBy(mentions, (mention) => mention.review);
  const all = shown ?? [...marked.keys()];
  const list = byId("reviews-list"), more = byId("more-reviews");
  showMoreReviews = (count = PAGE) => {
    const next = all.slice(list.children.length, list.children.length + count);
    const items = next.map((review) => reviewItem(review, marked.get(review) ?? []));
    for (const item of items) list.append(item);
    more.hidden = list.children.length === all.length;
    return items;
  };
  more.onclick = () => showMoreReviews()[0].focus();
  byId("reviews-title").textContent = title;
  byId("reviews-count").textContent =
    `${counted(mentions.length, "mention")} in ${counted(all.length, "review")}`;
  list.replaceChildren();
  showMoreReviews();
  byId("reviews").showModal();
  byId("reviews").scrollTop = 0;
}

function reviewItem(review, mentions) {
  const rating = review.rating === null ? null : `${legend.ratingColumn} ${review.rating}`;
  const sentiments = mentions.map((m) => `${legend.aspects[m.aspect]}: ${legend.labels[m.label].name}`);
  const facts = [...new Set(sentiments), review.day, rating, review.error].filter(Boolean);
  const columns = review.groups.map((value, i) => `${legend.groups[i].name}: ${legend.groups[i].values[value]}`);
  return html("li", { tabindex: -1 },
    html("p", { class: "text", dir: "auto" }, highlight(review.text, mentions)),
    html("details", { class: "note" },
      html("summary", {}, facts.join(" \u00b7 ") || "More"),
      [`Row ${review.number}`, ...columns].join(" \u00b7 ")));
}

function searchSpans(text) {
  const characters = [...plain(text)];
  return searchWords(filters.elements.search.value).map((word) => [...word]).flatMap((word) =>
    characters.flatMap((_, start) =>
      (word.every((c, i) => characters[start + i] === c) ? [{ start, end: start + word.length }] : [])));
}

function highlight(text, mentions, from = 0, to = Infinity) {
  const characters = [...text];  // offsets count code points, not UTF-16 units
  const terms = ["aspect", "opinion"].flatMap((role, i) => mentions.map((mention) => ({
    start: mention.spans[2 * i],
    end: mention.spans[2 * i + 1],
    classes: `${i && mention.opinion < 0 ? "implied" : role} ${tone(polarity(mention))}`,
  })));
  const found = searchSpans(text), last = Math.min(to, characters.length);
  const edges = [...terms, ...found].flatMap((span) => [span.start, span.end]);
  const cuts = [...new Set([from, last, ...edges.filter((edge) => from < edge && edge < last)])];
  cuts.sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const covers = (span) => span.start <= cuts[i] && end <= span.end;
    const classes = [terms.find(covers)?.classes, found.some(covers) && "found"].filter(Boolean);
    const piece = characters.slice(cuts[i], end).join("");
    return classes.length ? html("mark", { class: classes.join(" ") }, piece) : piece;
  });
}

// The sentence around a mention.
function quote(mention) {
  const characters = [...mention.review.text], [a, b, c, d] = mention.spans, reach = 120;
  const start = b && d ? Math.min(a, c) : a + c, end = Math.max(b, d);
  const ends = (i) => /[.!?\n]/.test(characters[i]) && !/\S/.test(characters[i + 1] ?? "");
  let from = start, to = end;
  while (from > Math.max(0, start - reach) && !ends(from - 1)) from--;
  while (to < Math.min(characters.length, end + reach) && !ends(to - 1)) to++;
  return html("blockquote", { dir: "auto" }, highlight(mention.review.text, [mention], from, to));
}

// A key point's chosen quotes, each with its mention.
const typicalQuotes = (point) => point.quotes.map(([review, index, from, to]) => {
  const mention = reviews[review].mentions[index];
  return { mention, block: html("blockquote", { dir: "auto" }, highlight(mention.review.text, [mention], from, to)) };
});

// The typical quotes that are among these mentions, and then the first others of each sentiment.
function quotesOf(mentions, point, count) {
  const among = new Set(mentions), typical = point ? typicalQuotes(point).filter((x) => among.has(x.mention)) : [];
  const others = mentions.filter((mention) => !typical.some((x) => x.mention.review === mention.review));
  const first = [...groupBy(others, (m) => m.label).values()].flatMap((said) => said.slice(0, count - typical.length));
  return [...typical.map((x) => x.block), ...first.map(quote)];
}
