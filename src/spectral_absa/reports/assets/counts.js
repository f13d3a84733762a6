// The data, and counts over it.

const { legend, reviews: rows } = JSON.parse(document.getElementById("data").textContent);

const reviews = rows.map(([text, day, groups, found, error], index) => {
  const review = { number: index + 1, text, day, groups, error };
  review.mentions = found.map(([aspect, label, opinion, ...spans]) => (
    { review, aspect, label, opinion, spans }
  ));
  return review;
});

const polarity = (mention) => legend.labels[mention.label].polarity;
const hasPolarity = legend.labels.some((label) => label.polarity);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length || a[0] - b[0]);

// As net_sentiment in summary.py.
function netSentiment(mentions) {
  let balance = 0, polar = 0;
  for (const mention of mentions) {
    balance += polarity(mention);
    polar += Math.abs(polarity(mention));
  }
  const total = mentions.length, net = balance / total, centre = balance / (total + 2);
  const margin = 1.96 * Math.sqrt(((polar + 2) / (total + 2) - centre ** 2) / (total + 2));
  return {
    net,
    low: Math.max(-1, Math.min(net, centre - margin)),
    high: Math.min(1, Math.max(net, centre + margin)),
    uncertain: total < legend.few,
  };
}

function select({ search, label, group, value, from, to }) {
  const needle = search.trim().toLowerCase();
  const chosen = reviews.filter((review) =>
    (!needle || (review.lower ??= review.text.toLowerCase()).includes(needle))
    && (!value || review.groups[group] === +value)
    && (!from || (review.day && review.day >= from))
    && (!to || (review.day && review.day <= to))
    && (!label || review.mentions.some((mention) => mention.label === +label)));
  const mentions = chosen.flatMap((review) => review.mentions);
  return { chosen, mentions: label ? mentions.filter((m) => m.label === +label) : mentions };
}
