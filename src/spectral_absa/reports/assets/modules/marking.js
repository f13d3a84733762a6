// A text with its mentions and the searched words marked.

import { html, tone } from "./elements.js";
import { form } from "./filters.js";
import { matchesIn, searchPatterns } from "./search.js";

function termsOf(mentions) {
  const term = (span, role, { polarity }) =>
    span && { ...span, classes: `${role} ${tone(polarity)}` };
  return [
    ...mentions.map((x) => term(x.aspectSpan, "aspect", x)),
    ...mentions.map((x) => term(x.opinionSpan, x.opinion ? "opinion" : "implied", x)),
  ].filter(Boolean);
}

/** The pieces of a text, or of a span of it. */
export function marked(text, mentions, { start, end } = { start: 0, end: text.length }) {
  const terms = termsOf(mentions);
  const matches = matchesIn(text, searchPatterns(form.elements.search.value));
  const edges = [...terms, ...matches].flatMap((span) => [span.start, span.end]);
  const cuts = [...new Set([start, end, ...edges.filter((edge) => start < edge && edge < end)])];
  cuts.sort((a, b) => a - b);
  return cuts.slice(1).map((to, i) => {
    const covers = (span) => span.start <= cuts[i] && to <= span.end;
    const classes = [terms.find(covers)?.classes, matches.some(covers) && "found"].filter(Boolean);
    const piece = text.slice(cuts[i], to);
    return classes.length ? html("mark", { class: classes.join(" ") }, piece) : piece;
  });
}
