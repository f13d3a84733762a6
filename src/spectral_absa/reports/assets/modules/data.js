// The reviews and their mentions, as html_page.py writes them.

const data = JSON.parse(document.getElementById("data").textContent);

export const legend = data.legend;

/** Python counts code points, where JavaScript counts UTF-16 units. */
function toSpan(text, start, end) {
  const toUnits = (offset) => [...text].slice(0, offset).join("").length;
  const differs = /[\ud800-\udbff]/.test(text);
  return differs ? { start: toUnits(start), end: toUnits(end) } : { start, end };
}

/** `original` holds the labels that corrections may change. */
function toMention(review, [aspect, topic, keyPoint, label, opinion, statement, spans]) {
  const [aspectSpan, opinionSpan] = spans.map((span) => span && toSpan(review.text, ...span));
  const [fingerprint, words] = legend.statements[statement] ?? [];
  const original = {
    topic: legend.topics[topic] ?? legend.noTopic,
    key_point: legend.titles[keyPoint] ?? legend.noKeyPoint,
  };
  return {
    review,
    original,
    ...original,
    statement: words,
    fingerprint,
    aspect: legend.aspects[aspect],
    label: legend.labels[label].name,
    polarity: legend.labels[label].polarity,
    opinion: legend.opinions[opinion],
    aspectSpan,
    opinionSpan,
  };
}

export const reviews = data.reviews.map(([text, day, rating, groups, found, row, respondent]) => {
  const review = { row, respondent, text, day, rating };
  review.groups = groups.map((value, column) => legend.groups[column].values[value]);
  review.mentions = found.map((mention) => toMention(review, mention));
  return review;
});

export const allMentions = reviews.flatMap((review) => review.mentions);

// The quotes that the workbook shows too.
for (const [place, [review, mention, start, end]] of legend.quotes.entries()) {
  const { text, mentions } = reviews[review];
  mentions[mention].chosenQuote = { place, ...toSpan(text, start, end) };
}

/** A mention's subject is its "key_point", "topic" or "aspect". Groups go by the main one. */
export const MAIN = legend.topics.length ? "topic" : "aspect";

export const hasPolarity = legend.labels.some((label) => label.polarity);
