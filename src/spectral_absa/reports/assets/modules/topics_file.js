// The corrected topics as TOML, in the form that topics/files.py reads.

import { entries, NONE, sameWords } from "./corrections.js";
import { allMentions, legend } from "./data.js";

/** JSON's strings are TOML's, but for some characters that JSON leaves as they are. */
function tomlString(text) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text.toWellFormed()).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, escaped);
}

const tomlKey = (key) => (/^[\w-]+$/.test(key) ? key : tomlString(key));

function tomlValue(value) {
  if (!Array.isArray(value)) return tomlString(value);
  return `[\n${value.map((text) => `    ${tomlString(text)},\n`).join("")}]`;
}

function tomlTable(path, pairs) {
  const lines = pairs.map(([key, value]) => `${tomlKey(key)} = ${tomlValue(value)}\n`);
  return `[${path.map(tomlKey).join(".")}]\n${lines.join("")}`;
}

/** Its examples and exclusions mustn't contradict where the page counts those words. */
function entryTable(path, by, entry, byWords) {
  const isInside = (text) => byWords.get(sameWords(text))?.some((x) => x[by] === entry.name);
  const fields = {
    description: entry.description,
    sentiment: entry.sentiment,
    examples: entry.examples.filter((text) => isInside(text) ?? true),
    excluded: [...new Set(entry.excluded)].filter((text) => !isInside(text)),
  };
  return tomlTable(path, Object.entries(fields).filter(([, value]) => value?.length));
}

function entryTables() {
  const byWords = Map.groupBy(allMentions, (mention) => sameWords(mention.statement));
  const byTopic = Map.groupBy(entries.key_point.values(), (point) => point.topic);
  return [...entries.topic].flatMap(([name, topic]) => [
    entryTable([name], "topic", topic, byWords),
    ...(byTopic.get(name) ?? [])
      .map((point) => entryTable([name, "key_points", point.name], "key_point", point, byWords)),
  ]);
}

function discoveredTable() {
  const bySentiment = [...Map.groupBy(legend.file.discovered, (point) => point.sentiment)];
  const titles = bySentiment.map(([kind, points]) => [kind, points.map(({ name }) => name)]);
  return tomlTable([legend.file.tables.discovered], titles);
}

/** Every name is listed, so that the next run can tell one that was added by hand. */
function countedTables() {
  const table = (key, by, names, mentions) => {
    const byName = Map.groupBy(
      mentions,
      (mention) => (mention[by] === NONE[by] ? "" : mention[by]),
    );
    const fingerprints = (name) => new Set(byName.get(name)?.map((x) => x.fingerprint));
    const pairs = names.map((name) => [name, [...fingerprints(name)].join(" ")]);
    return tomlTable([legend.file.tables.counted, key], pairs);
  };
  const needTopic = allMentions.filter((x) =>
    x.topic !== entries.key_point.get(x.key_point)?.topic
  );
  return [
    table("key_points", "key_point", [...entries.key_point.keys()], allMentions),
    table("topics", "topic", [...entries.topic.keys(), ""], needTopic),
  ];
}

export function topicsFile() {
  const { header, discovered, counted } = legend.file.comments;
  return [
    header,
    entryTables().join("\n"),
    discovered,
    discoveredTable(),
    counted,
    countedTables().join("\n"),
  ].join("");
}
