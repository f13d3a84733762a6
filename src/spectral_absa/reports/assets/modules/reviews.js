// The list of the reviews behind a number.

import { legend } from "./data.js";
import { openDialog } from "./dialogs.js";
import { button, byId, dotted, html } from "./elements.js";
import { belongs, excluder, isCorrectable } from "./excluding.js";
import { describeFilters } from "./filters.js";
import { marked } from "./marking.js";
import { counted, quoted } from "./wording.js";

const AT_A_TIME = 50;

/** The open list: its reviews, and the mentions of each that it is about. */
let listed = new Map();
/** The key point or topic that they are all in, if they may be taken out of it. */
let listedSubject = null;

function excluders(mentions) {
  const distinct = new Map(mentions.map((mention) => [mention.fingerprint, mention]));
  const textOf = (mention) => {
    const which = distinct.size > 1 ? `${quoted(mention.statement)}: ` : "";
    return which + (belongs(mention, listedSubject) ? "Doesn't belong" : "Taken out. Put back");
  };
  return [...distinct.values()].map((mention) => excluder(mention, listedSubject, textOf(mention)));
}

function reviewItem(review, mentions) {
  const sentiments = new Set(mentions.map(({ aspect, label }) => `${aspect}: ${label}`));
  const rating = review.rating !== null && `${legend.ratingColumn} ${review.rating}`;
  const facts = dotted([...sentiments, review.day, rating, review.error]);
  const columns = review.groups.map((value, i) => `${legend.groups[i].name}: ${value}`);
  return html("li", { tabindex: -1 }, [
    html("p", { class: "text", dir: "auto" }, marked(review.text, mentions)),
    html("details", { class: "note" }, [
      html("summary", {}, facts.length ? facts : "More"),
      ...dotted([`Row ${review.row}`, ...columns]),
    ]),
    ...(listedSubject ? excluders(mentions) : []),
  ]);
}

function listMore(count) {
  const list = byId("reviews-list");
  const next = [...listed].slice(list.children.length, list.children.length + count);
  const items = next.map(([review, mentions]) => reviewItem(review, mentions));
  for (const item of items) list.append(item);
  byId("more-reviews").hidden = list.children.length === listed.size;
  return items;
}

/** What was taken out stays in the list while it is open, so that it can be put back. */
export function drawReviews(count = byId("reviews-list").children.length) {
  const isInside = (mention) => !listedSubject || belongs(mention, listedSubject);
  const inside = [...listed.values()].map((mentions) => mentions.filter(isInside));
  const reviews = counted(inside.filter((own) => own.length || !listedSubject).length, "review");
  const mentions = counted(inside.flat().length, "mention");
  byId("reviews-count").textContent = `${reviews}, with ${mentions}`;
  byId("reviews-list").replaceChildren();
  listMore(count);
}

/** Open the reviews of the mentions `found`, or else those that are given. */
export function openReviews(source, { title, found, reviews = null, subject = null }) {
  listed = Map.groupBy(found, (mention) => mention.review);
  if (reviews) listed = new Map(reviews.map((review) => [review, listed.get(review) ?? []]));
  listedSubject = isCorrectable(subject) ? subject : null;
  const filters = source.closest(".unfiltered") ? "" : describeFilters();
  byId("reviews-title").textContent = title;
  byId("reviews-filters").textContent = filters && `Filtered: ${filters}`;
  drawReviews(AT_A_TIME);
  openDialog(byId("reviews"));
  byId("reviews").firstElementChild.scrollTop = 0;
}

/** A button that opens a list, which is described as for `openReviews`. */
export function opener(text, list, attributes = {}) {
  const click = ({ currentTarget }) => openReviews(currentTarget, list);
  return button(text, { "aria-label": `${list.title}: ${text}`, click, ...attributes });
}

byId("more-reviews").addEventListener("click", () => listMore(AT_A_TIME)[0].focus());
addEventListener("beforeprint", () => byId("reviews").open && listMore(Infinity));
