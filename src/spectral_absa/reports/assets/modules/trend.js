// One subject over time.

import { chart, levelsUpTo } from "./chart.js";
import { netSentiment, rank, shareOfReviews } from "./counts.js";
import { allMentions, legend } from "./data.js";
import { byId, setOptions } from "./elements.js";
import { choices, form } from "./filters.js";
import { fittingUnit, periodCount, UNITS } from "./periods.js";
import { openReviews } from "./reviews.js";
import { capital, counted, netText, number, percent, quoted } from "./wording.js";

const MOST_PERIODS = 400;
const MOST_ASPECTS = 200;

const NET = {
  basis: "mentions",
  at: netSentiment,
  text: netText,
  levels: () => [-1, -0.5, 0, 0.5, 1],
  levelLabel: (value) => netText({ value }),
};

const SHARE = {
  basis: "reviews",
  at: shareOfReviews,
  text: ({ value }) => percent(value),
  /** One complaint in a period of two reviews mustn't flatten all the others. */
  levels(scores) {
    const highest = (some) => Math.max(0, ...some.map((score) => score.value));
    return levelsUpTo(highest(scores.filter((score) => !score.uncertain)) || highest(scores));
  },
  levelLabel: (value) => `${Number((100 * value).toPrecision(3))}%`,
};

export function listTrendSubjects() {
  const options = (by, nameOf) =>
    rank(allMentions, by).filter(({ name }) => ![legend.noTopic, legend.noKeyPoint].includes(name))
      .map(({ name }) => [`${by}:${name}`, nameOf(name)]);
  setOptions(form.elements.trend, [
    ["", "everything"],
    ...options("topic", (name) => `${name} (topic)`),
    ...options("key_point", quoted),
    ...options("aspect", String).slice(0, MOST_ASPECTS),
  ]);
}

/** The unit, and the reason if it isn't the one that was asked for. */
function chooseUnit(wanted, days, most) {
  const units = UNITS.slice(Math.max(0, UNITS.findIndex(({ name }) => name === wanted)));
  const unit = fittingUnit(units, days, wanted ? MOST_PERIODS : most);
  if (!wanted || unit.name === wanted) return [unit, ""];
  const reason = `${counted(periodCount(units[0], days), wanted)} are too many to draw, so these ` +
    `are ${unit.name}s. Set From and To to at most ${MOST_PERIODS} ${wanted}s.`;
  return [unit, reason];
}

function leftOut(mentions, dated) {
  const undated = mentions.filter((mention) => !mention.review.day).length;
  const strays = mentions.length - dated.length - undated;
  return [
    undated && `${counted(undated, "mention")} without a readable date left out.`,
    strays && `${counted(strays, "mention")} far from the other dates left out.`,
  ].filter(Boolean).join(" ");
}

export function drawTrend(selection) {
  const { trend, label, period: wanted, from, to } = choices();
  const [by] = trend.split(":");
  const mentions = selection.mentions.filter((x) => !trend || `${by}:${x[by]}` === trend);
  const [earliest, latest] = legend.usualDays;
  const isUsual = ({ day }) => day && (from || day >= earliest) && (to || day <= latest);
  const dated = mentions.filter((mention) => isUsual(mention.review));
  for (const id of ["trend", "trend-unit"]) byId(id).replaceChildren();
  byId("trend-note").textContent = `No dated mentions. ${leftOut(mentions, dated)}`;
  if (!dated.length) return;

  const width = Math.max(byId("trend").clientWidth, 280);
  const pool = selection.pool.filter(isUsual);
  const days = [...new Set(pool.map((review) => review.day))].sort();
  const most = Math.min(width / 24, Math.max(6, pool.length / legend.few));
  const [unit, reason] = chooseUnit(wanted, days, most);
  const first = unit.index(days[0]);
  const periodOf = (review) => unit.index(review.day) - first;
  const periodLabel = (period) => unit.label(first + period);
  const volumes = new Map([...Map.groupBy(pool, periodOf)].map(([at, own]) => [at, own.length]));
  const byPeriod = Map.groupBy(dated, (mention) => periodOf(mention.review));

  // Mentions that all take one side have the same net sentiment in every period.
  const measure = dated.every((x) => x.polarity === dated[0].polarity) ? SHARE : NET;
  const subject = form.elements.trend.selectedOptions[0].text;
  const periods = [...(measure === SHARE ? volumes : byPeriod).keys()].sort((a, b) => a - b);
  const points = periods.map((period) => {
    const found = byPeriod.get(period) ?? [];
    const score = measure.at(found, volumes.get(period));
    const title = `${subject}, ${unit.name} ${periodLabel(period)}`;
    const text = `${title}: ${measure.text(score)}, ${counted(found.length, "mention")}, ` +
      `of ${counted(volumes.get(period), "review")}`;
    return { period, score, text, click: () => openReviews(byId("trend"), { title, found }) };
  });
  const levels = measure.levels(points.map((point) => point.score));
  const axes = {
    count: periodCount(unit, days),
    periodLabel,
    levels,
    levelLabel: measure.levelLabel,
  };
  byId("trend").append(chart({ width, ...axes, volumes, points }));

  byId("trend-unit").textContent = reason;
  byId("trend-note").textContent = [
    measure === SHARE
      ? `${capital(subject)}: the share of reviews with a ${label} mention,`
      : `${capital(subject)}: net sentiment`,
    `by ${unit.name}, from the column ${legend.dateColumn}. A line is a 95% interval.`,
    `A hollow dot rests on fewer than ${legend.few} ${measure.basis}.`,
    byId("trend").querySelector("path") ? "A triangle does too, and lies above the scale." : "",
    `The bars are the number of reviews, up to ${number(Math.max(...volumes.values()))}.`,
    leftOut(mentions, dated),
  ].join(" ");
}

setOptions(form.elements.period, [["", "to fit"], ...UNITS.map(({ name }) => [name, name])]);
