// The reviews and their mentions, as page_data.py packs them.

function bytesOf(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

function unpack(element) {
  const packed = new Blob([bytesOf(element.textContent)]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

const packedElements = [...document.querySelectorAll("script[type='application/gzip']")];

const [head, ...blocks] = await Promise.all(packedElements.map(unpack));

export const legend = head;

/** Python counts code points, where JavaScript counts UTF-16 units. */
function toSpan(text, start, end) {
  const toUnits = (offset) => [...text].slice(0, offset).join("").length;
  const differs = /[\ud800-\udbff]/.test(text);
  return differs ? { start: toUnits(start), end: toUnits(end) } : { start, end };
}

const nameAt = (names, code, none) => (code < 0 ? none : names[code]);

/** What is never counted stays in the block until a quote or a saved file needs it. */
class Mention {
  #block;
  #index;

  constructor(review, statement, block, index) {
    const { name, polarity } = legend.labels[block.sentiment[index]];
    this.#block = block;
    this.#index = index;
    this.review = review;
    this.statement = statement;
    this.aspect = legend.aspects[block.aspect[index]];
    this.opinion = nameAt(legend.opinions, block.opinion[index], "");
    this.label = name;
    this.polarity = polarity;
    this.restore();
  }

  /** Take back the reader's corrections. */
  restore() {
    this.topic = nameAt(legend.topics, this.#block.topic[this.#index], legend.noTopic);
    this.key_point = this.originalKeyPoint;
  }

  get originalKeyPoint() {
    return nameAt(legend.titles, this.#block.key_point[this.#index], legend.noKeyPoint);
  }

  get fingerprint() {
    return this.#block.fingerprint[this.#index];
  }

  get aspectSpan() {
    return this.#span(4 * this.#index);
  }

  get opinionSpan() {
    return this.#span(4 * this.#index + 2);
  }

  #span(at) {
    const [start, length] = this.#block.spans.slice(at, at + 2);
    return length ? toSpan(this.review.text, start, start + length) : null;
  }
}

function reviewsIn(block) {
  let next = 0;
  return block.words.map(([text, ...statements], i) => {
    const review = {
      text,
      row: block.row[i],
      respondent: block.respondent[i],
      day: block.day[i],
      rating: block.rating[i],
      groups: block.groups.map((codes, column) => legend.groups[column].values[codes[i]]),
    };
    review.mentions = statements.map((statement) => new Mention(review, statement, block, next++));
    return review;
  });
}

export const reviews = blocks.flatMap(reviewsIn);

export const allMentions = reviews.flatMap((review) => review.mentions);

// The quotes that the workbook shows too.
for (const [place, [review, mention, start, end]] of legend.quotes.entries()) {
  const { text, mentions } = reviews[review];
  mentions[mention].chosenQuote = { place, ...toSpan(text, start, end) };
}

/** A mention's subject is its "key_point", "topic" or "aspect". Groups go by the main one. */
export const MAIN = legend.topics.length ? "topic" : "aspect";

export const hasPolarity = legend.labels.some((label) => label.polarity);
