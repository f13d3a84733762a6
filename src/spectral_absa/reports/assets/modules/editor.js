// The dialog that renames a key point or a topic, merges it into another, or moves it.

import { correct, entries, NONE } from "./corrections.js";
import { legend } from "./data.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { button, byId, html, setOptions } from "./elements.js";
import { naturalOrder, quoted } from "./wording.js";

const NOUNS = { topic: "topic", key_point: "key point" };
const fields = byId("edit").elements;

/** The subject that the dialog is open on, until its corrections are made. */
let edited = null;

/** As `label_key` in spellings.py: names that differ only in case or spaces are the same. */
const nameKey = (name) => name.normalize("NFKC").toUpperCase().trim().split(/\s+/).join(" ");

const namesOf = (list) => [...list].map(({ name }) => name).sort(naturalOrder);

/** A key point can join those of its sentiment. Those of its own topic come first. */
function mergeOptions(by, entry) {
  const options = (list) => namesOf(list).map((name) => html("option", { value: name }, name));
  const others = [...entries[by].values()].filter((x) =>
    x !== entry && x.sentiment === entry.sentiment
  );
  if (by === "topic") return options(others);
  const byTopic = Map.groupBy(others, (point) => point.topic);
  const topics = new Set([entry.topic, ...namesOf(entries.topic.values())]);
  return [...topics].filter((label) => byTopic.has(label))
    .map((label) => html("optgroup", { label }, options(byTopic.get(label))));
}

function faultOfName({ by, name }, wanted) {
  const isWanted = (other) => other !== name && nameKey(other) === nameKey(wanted);
  const reserved = [...Object.values(NONE), ...Object.values(legend.file.tables), legend.overall];
  if (!wanted.trim()) return "Give it a name.";
  if ([...entries[by].keys()].some(isWanted)) {
    return `Another ${NOUNS[by]} has this name. To join them, choose it under Merge into.`;
  }
  return reserved.some(isWanted) ? "The report uses this name itself. Choose another." : "";
}

function checkFields() {
  fields.name.disabled = fields.topic.disabled = Boolean(fields.into.value);
  if (edited) fields.name.setCustomValidity(faultOfName(edited, fields.name.value));
}

function openEditor(subject) {
  const { by, name } = edited = subject;
  const entry = entries[by].get(name);
  byId("editor-title").textContent = `The ${NOUNS[by]} ${quoted(name)}`;
  fields.name.value = name;
  fields.into.replaceChildren(
    html("option", { value: "" }, "(no other)"),
    ...mergeOptions(by, entry),
  );
  setOptions(fields.topic, namesOf(entries.topic.values()).map((topic) => [topic, topic]));
  fields.topic.value = entry.topic;
  fields.topic.parentElement.hidden = by === "topic";
  checkFields();
  openDialog(byId("editor"));
  fields.name.select();
}

function wantedCorrections({ by, name }) {
  if (fields.into.value) return [{ action: "merge", by, name, to: fields.into.value }];
  const [topic, newName] = [fields.topic.value, fields.name.value.trim()];
  const isMoved = by === "key_point" && topic !== entries[by].get(name).topic;
  return [
    isMoved && { action: "move", by, name, to: topic },
    newName !== name && { action: "rename", by, name, to: newName },
  ].filter(Boolean);
}

/** There is none for the topic of vague remarks, which later runs know by its name. */
export function editButton(subject) {
  const { by, name } = subject;
  if (!entries[by].has(name) || (by === "topic" && name === legend.overall)) return "";
  const label = `Edit the ${NOUNS[by]} ${name}`;
  return button("Edit", { class: "edit", "aria-label": label, click: () => openEditor(subject) });
}

byId("edit").addEventListener("input", checkFields);
byId("edit").addEventListener("submit", (event) => {
  event.preventDefault();
  const wanted = edited ? wantedCorrections(edited) : [];
  edited = null;
  if (wanted.length) correct(...wanted);
  closeDialog();
});
