// A search as patterns: whole words, phrases in quotes, and * for any further letters.

// These scripts have no spaces, or join particles to their words, so a match may lie anywhere.
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{scx=${script}}`).join("");
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}]|\\p{M})`;
const NOT_INSIDE_A_WORD = `(?!(?<=${LETTER})${LETTER})`;

const TERM = /["“”„«»]([^"“”„«»]*)["“”„«»]?|\S+/g;
const APOSTROPHE = /['‘’´`]/g;

function toPattern(term) {
  const words = term.replace(/[\\^$.+?()[\]{}|]/g, "\\$&")
    .replace(APOSTROPHE, APOSTROPHE.source)
    .replace(/\s+/g, "\\s+")
    .replace(/\*+/g, `${LETTER}*`);
  // The first look ahead changes no match. It spares most places the slow test for a word's edge.
  return new RegExp(`(?=${words})${NOT_INSIDE_A_WORD}${words}${NOT_INSIDE_A_WORD}`, "giu");
}

/** A review must match them all. */
export function searchPatterns(search) {
  const terms = [...search.matchAll(TERM)].map(([word, phrase]) => (phrase ?? word).trim());
  return terms.filter((term) => /[^*\s]/.test(term)).map(toPattern);
}

export const matchesIn = (text, patterns) =>
  patterns.flatMap((pattern) => [...text.matchAll(pattern)])
    .map((match) => ({ start: match.index, end: match.index + match[0].length }));
