// The page as a whole: what it shows, and when it is drawn anew.

import { isAddressCurrent, readAddress, writeAddress } from "./address.js";
import { legend } from "./data.js";
import { byId } from "./elements.js";
import {
  clearFilters,
  controls,
  describeFilters,
  form,
  listGroupValues,
  select,
} from "./filters.js";
import { drawDrivers, drawFindings } from "./findings.js";
import { rememberFocus } from "./focus.js";
import { drawGroups } from "./groups.js";
import { drawOpening } from "./opening.js";
import { drawReviews } from "./reviews.js";
import { drawSaving } from "./saving.js";
import { drawAspects, drawTopics } from "./subjects.js";
import { drawNotes, drawTotals } from "./totals.js";
import { drawTrend, listTrendSubjects } from "./trend.js";

const available = {
  file: Boolean(legend.file),
  findings: legend.findings.length > 0,
  topics: legend.topics.length > 0,
  drivers: legend.drivers.length > 0,
  groups: legend.groups.length > 0,
  dates: legend.usualDays.length > 0,
};

function drawSelection() {
  const selection = select();
  drawTotals(selection);
  drawAspects(selection);
  byId("net-note").hidden = Boolean(form.elements.label.value);
  byId("order-note").hidden = form.elements.order.value === "mentions";
  if (available.topics) drawTopics(selection);
  if (available.groups) drawGroups(selection, false);
  if (available.dates) drawTrend(selection);
}

function drawAll() {
  const restoreFocus = rememberFocus();
  listTrendSubjects();
  drawSaving();
  drawOpening();
  drawSelection();
  if (byId("reviews").open) drawReviews();
  restoreFocus();
}

function change(name) {
  if (name === "group") listGroupValues();
  writeAddress(name);
  drawSelection();
}

function followAddress() {
  if (isAddressCurrent()) return;
  readAddress();
  drawSelection();
}

for (const part of document.querySelectorAll("[data-needs]")) {
  part.toggleAttribute("hidden", !available[part.getAttribute("data-needs")]);
}
byId("few").textContent = legend.few;
drawNotes();
drawOpening();
drawFindings();
byId("waiting").remove();

// What is in view gets onto the screen before the rest is counted.
await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
document.body.removeAttribute("aria-busy");
listTrendSubjects();
readAddress();
drawSaving();
drawDrivers();
drawSelection();
if (describeFilters()) form.scrollIntoView();

addEventListener("redraw", drawAll);
addEventListener("popstate", followAddress);
addEventListener("pageshow", followAddress);
if (available.groups) {
  addEventListener("beforeprint", () => drawGroups(select(), true));
  addEventListener("afterprint", () => drawGroups(select(), false));
}
for (const control of controls) control.addEventListener("input", () => change(control.name));
form.addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => {
  clearFilters();
  change("clear");
  form.elements.search.focus();
});
