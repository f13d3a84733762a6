// The data, and counts over it.

const { legend, reviews: rows } = JSON.parse(document.getElementById("data").textContent);

const reviews = rows.map(([text, day, rating, groups, found, number, respondent]) => {
  const review = { number, respondent, text, day, rating, groups };
  review.mentions = found.map(([aspect, topic, key_point, label, opinion, ...spans]) => (
    { review, aspect, topic, key_point, label, opinion, spans }
  ));
  return review;
});
const allMentions = reviews.flatMap((review) => review.mentions);

// A mention's subject is its "key_point", "topic" or "aspect". Groups go by the main one.
const NAMES = { key_point: legend.titles, topic: legend.topics, aspect: legend.aspects };
const MAIN = legend.topics.length ? "topic" : "aspect";

const polarity = (mention) => legend.labels[mention.label].polarity;
const hasPolarity = legend.labels.some((label) => label.polarity);

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const byKeyPoint = groupBy(allMentions, (mention) => mention.key_point);
const mentionsOf = ({ index, kind }) =>
  byKeyPoint.get(index).filter((mention) => polarity(mention) === (kind === "praise" ? 1 : -1));

const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length || a[0] - b[0]);

// As _net_sentiment in summary.py.
function netSentiment(mentions) {
  const people = [...groupBy(mentions, (mention) => mention.review.respondent).values()];
  const total = mentions.length, balance = sum(mentions, polarity), net = balance / total;
  const added = sum(people, (own) => own.length ** 2) / total, centre = balance / (total + 2 * added);
  const squares = sum(people, (own) => (sum(own, polarity) - centre * own.length) ** 2);
  const margin = 1.96 * Math.sqrt(squares + 2 * added ** 2 * (1 + centre ** 2)) / (total + 2 * added);
  return {
    net,
    low: Math.max(-1, Math.min(net, centre - margin)),
    high: Math.min(1, Math.max(net, centre + margin)),
    uncertain: total < legend.few,
  };
}

const rank = (mentions, by) => largestFirst(groupBy(mentions, (mention) => mention[by]));
const reviewCount = (mentions) => new Set(mentions.map((mention) => mention.review)).size;

// One character for each of the text's, so that a match's place holds in both.
const plain = (text) => text.replace(/\p{Lu}/gu, (c) => [...c.toLowerCase()][0])
  .replace(/[\u2018\u2019\u00b4`]/g, "'").replace(/[\u201c\u201d]/g, '"');
const searchWords = (search) => plain(search).split(/\s+/).filter(Boolean);

// `pool` is the reviews before the filter on sentiment: what shares are shares of.
function select({ search, label, group, value, from, to }) {
  const words = searchWords(search);
  const pool = reviews.filter((review) =>
    words.every((word) => (review.plain ??= plain(review.text)).includes(word))
    && (!value || review.groups[group] === +value)
    && (!from || (review.day && review.day >= from))
    && (!to || (review.day && review.day <= to)));
  const fits = (mention) => !label || mention.label === +label;
  const chosen = label ? pool.filter((review) => review.mentions.some(fits)) : pool;
  return { pool, chosen, mentions: chosen.flatMap((review) => review.mentions.filter(fits)) };
}
