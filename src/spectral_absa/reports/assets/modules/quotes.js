// A few whole sentences that show what some mentions say: typical ones, and no two alike.
// The measures are those of quotes.py, whose choices come first wherever they are among the mentions.

import { rank, sum } from "./counts.js";
import { html } from "./elements.js";
import { excluder, isCorrectable } from "./excluding.js";
import { marked } from "./marking.js";

const QUOTES = 3;
const CANDIDATES = 50;
const [SHORTEST, LONGEST] = [50, 180];
const [ALIKE, SAME] = [0.6, 0.99];

const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });

function sentenceOf({ review: { text }, aspectSpan, opinionSpan }) {
  const spans = [aspectSpan, opinionSpan].filter(Boolean);
  if (!spans.length) return { start: 0, end: text.length };
  const sentences = segmenter.segment(text);
  const first = sentences.containing(Math.min(...spans.map(({ start }) => start)));
  const last = sentences.containing(Math.max(...spans.map(({ end }) => end)) - 1);
  return { start: first.index, end: last.index + last.segment.trimEnd().length };
}

function toQuote(mention) {
  const span = mention.chosenQuote ?? sentenceOf(mention);
  const text = ` ${mention.review.text.slice(span.start, span.end).toLowerCase()} `;
  const trigrams = new Set(Array.from({ length: text.length - 2 }, (_, i) => text.slice(i, i + 3)));
  const fit = Math.min(1, text.length / SHORTEST, LONGEST / text.length) ** 2;
  return { mention, span, trigrams, fit };
}

function likeness(a, b) {
  const shared = a.trigrams.intersection(b.trigrams);
  return shared.size / Math.sqrt(a.trigrams.size * b.trigrams.size || 1);
}

function typicalFirst(mentions) {
  const step = Math.ceil(mentions.length / CANDIDATES);
  const sample = mentions.filter((_, i) => i % step === 0).map(toQuote);
  for (const quote of sample) quote.score = quote.fit * sum(sample, (x) => likeness(quote, x));
  return sample.sort((a, b) => b.score - a.score);
}

/** Each from a review of its own. */
function addDifferent(chosen, candidates, limit) {
  const differ = (a, b) => a.mention.review !== b.mention.review && likeness(a, b) < limit;
  for (const quote of candidates) {
    if (chosen.length < QUOTES && chosen.every((x) => differ(x, quote))) chosen.push(quote);
  }
}

function chooseQuotes(mentions) {
  const chosen = [];
  const given = mentions.filter((mention) => mention.chosenQuote).map(toQuote);
  addDifferent(chosen, given.sort((a, b) => a.span.place - b.span.place), SAME);
  const candidates = chosen.length < QUOTES ? typicalFirst(mentions) : [];
  for (const limit of [ALIKE, SAME]) addDifferent(chosen, candidates, limit);
  return chosen;
}

/** Block quotes for each sentiment among the mentions, the commonest first. */
export function quoteBlocks({ found, subject }) {
  const quotes = rank(found, "label").flatMap((label) => chooseQuotes(label.found));
  return quotes.map(({ mention, span }) =>
    html("div", { class: "quote" }, [
      html("blockquote", { dir: "auto" }, marked(mention.review.text, [mention], span)),
      isCorrectable(subject) ? excluder(mention, subject, "×") : "",
    ])
  );
}
