// The reader's corrections. They are played in order over the mentions and the set of topics.

import { allMentions, legend } from "./data.js";
import { redraw } from "./elements.js";

/** Each has an `action`, and the `name` of what it is done to, `by` "topic" or "key_point". */
export let corrections = [];

/** The topics and the key points as the saved file will have them, each kind by name. */
export let entries = originalEntries();

export const NONE = { topic: legend.noTopic, key_point: legend.noKeyPoint };

function originalEntries() {
  const byName = (list = []) => new Map(structuredClone(list).map((entry) => [entry.name, entry]));
  return { topic: byName(legend.file?.topic), key_point: byName(legend.file?.key_point) };
}

export const sameWords = (text) => text.toLowerCase();

const mentionsIn = (by, name) => allMentions.filter((mention) => mention[by] === name);

/** An entry's name is part of what the next run matches by, so an old name stays among its words. */
function takeOver(by, heir, { name, description, examples, excluded }) {
  const union = (...lists) => [...new Set(lists.flat())];
  heir.examples = union(heir.examples, examples, by === "key_point" ? [name] : []);
  heir.excluded = union(heir.excluded, excluded);
  if (by === "topic") {
    const parts = [heir.description, description, name.toLowerCase()].join(",").split(",");
    heir.description = union(parts.map((part) => part.trim())).filter(Boolean).join(", ");
    for (const point of entries.key_point.values()) {
      if (point.topic === name) point.topic = heir.name;
    }
  }
  for (const mention of mentionsIn(by, name)) mention[by] = heir.name;
  entries[by].delete(name);
  entries[by].set(heir.name, heir);
}

const ACTIONS = {
  rename({ by, name, to }) {
    const entry = entries[by].get(name);
    takeOver(by, { ...entry, name: to }, entry);
  },
  merge({ by, name, to }) {
    const [entry, heir] = [entries[by].get(name), entries[by].get(to)];
    if (entry.topic !== heir.topic) ACTIONS.move({ name, to: heir.topic });
    takeOver(by, heir, entry);
  },
  move({ name, to }) {
    entries.key_point.get(name).topic = to;
    for (const mention of mentionsIn("key_point", name)) mention.topic = to;
  },
  /** A topics file can't tell apart mentions in the same words, so they all go. */
  exclude({ by, name, text }) {
    const alike = mentionsIn(by, name).filter((x) => sameWords(x.statement) === sameWords(text));
    for (const mention of alike) {
      for (const kind of new Set(["key_point", by])) {
        entries[kind].get(mention[kind])?.excluded.push(text);
        mention[kind] = NONE[kind];
      }
    }
  },
};

function replay(list) {
  corrections = list;
  entries = originalEntries();
  for (const mention of allMentions) mention.restore();
  for (const correction of list) ACTIONS[correction.action](correction);
  redraw();
}

export const correct = (...further) => replay([...corrections, ...further]);

export const takeBack = (correction) => replay(corrections.filter((x) => x !== correction));

/** Whether any key point or topic has other mentions than those that it was tested on. */
export const isRegrouped = () => corrections.some(({ action }) => action !== "rename");
