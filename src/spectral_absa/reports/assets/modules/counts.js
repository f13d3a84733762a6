// Counts over mentions, with their 95% intervals.

import { legend } from "./data.js";

export const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

export const reviewsOf = (mentions) => [...new Set(mentions.map((mention) => mention.review))];

export const withPolarity = (mentions, sign) => mentions.filter((x) => x.polarity === sign);

/** The mentions under each "key_point", "topic", "aspect" or the like, most mentioned first. */
export function rank(mentions, by) {
  const subjects = [...Map.groupBy(mentions, (mention) => mention[by])]
    .map(([name, found]) => ({ name, found }));
  return largestFirst(subjects, ({ found }) => found.length);
}

/** Ties go by name, as in findings.py. */
export function largestFirst(subjects, sizeOf) {
  const sizes = new Map(subjects.map((subject) => [subject, sizeOf(subject)]));
  return subjects.toSorted((a, b) => sizes.get(b) - sizes.get(a) || (a.name < b.name ? -1 : 1));
}

/** As `_net_sentiment` in summary.py. */
export function netSentiment(mentions) {
  const balanceOf = (own) => sum(own, (mention) => mention.polarity);
  const people = [...Map.groupBy(mentions, (mention) => mention.review.respondent).values()];
  const value = balanceOf(mentions) / mentions.length;
  const added = sum(people, (own) => own.length ** 2) / mentions.length;
  const total = mentions.length + 2 * added;
  const centre = balanceOf(mentions) / total;
  const squares = sum(people, (own) => (balanceOf(own) - centre * own.length) ** 2);
  const margin = 1.96 * Math.sqrt(squares + 2 * added ** 2 * (1 + centre ** 2)) / total;
  return {
    value,
    low: Math.max(-1, Math.min(value, centre - margin)),
    high: Math.min(1, Math.max(value, centre + margin)),
    sign: Math.sign(value),
    uncertain: mentions.length < legend.few,
  };
}

/** The share of `total` reviews that have one of the mentions, with Agresti and Coull's interval. */
export function shareOfReviews(mentions, total) {
  const count = reviewsOf(mentions).length;
  const value = count / total;
  const centre = (count + 2) / (total + 4);
  const margin = 1.96 * Math.sqrt(centre * (1 - centre) / (total + 4));
  return {
    value,
    low: Math.max(0, Math.min(value, centre - margin)),
    high: Math.min(1, Math.max(value, centre + margin)),
    sign: mentions[0]?.polarity ?? 0,
    uncertain: total < legend.few,
  };
}
