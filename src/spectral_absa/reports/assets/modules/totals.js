// What is counted: the notes on the file, the filters in force, and the reviews that they leave.

import { legend, reviews } from "./data.js";
import { byId, dotted, note } from "./elements.js";
import { describeFilters } from "./filters.js";
import { opener } from "./reviews.js";
import { counted, number } from "./wording.js";

export function drawNotes() {
  const openers = Object.entries(legend.leftOut).map(([name, rows]) => {
    const left = rows.map(([row, text, error]) => ({ row, text, error, rating: null, groups: [] }));
    return opener(name, { title: "Left out", found: [], reviews: left });
  });
  const links = openers.length ? [note("See: ", dotted(openers))] : [];
  byId("notes").replaceChildren(...legend.notes.map((text) => note(text)), ...links);
}

export function drawTotals({ chosen, mentions: found }) {
  const silent = {
    title: "No mention",
    found: [],
    reviews: chosen.filter((x) => !x.mentions.length),
  };
  byId("totals").replaceChildren(...dotted([
    opener(counted(chosen.length, "review"), { title: "Reviews", found, reviews: chosen }),
    opener(counted(found.length, "mention"), { title: "All aspects", found }),
    silent.reviews.length && opener(`${number(silent.reviews.length)} with no mention`, silent),
  ]));

  const filters = describeFilters();
  document.body.classList.toggle("filtered", Boolean(filters));
  byId("filtered").hidden = !filters;
  byId("filtered-text").textContent = `Filtered: ${filters}. That leaves ${
    number(chosen.length)
  } of ${counted(reviews.length, "review")}.`;
  byId("results").hidden = !found.length;
  byId("empty").hidden = found.length > 0;
  byId("empty").textContent = filters
    ? "No mention fits these filters."
    : "The model found no mentions.";
}
