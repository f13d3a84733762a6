// Days to the periods that a trend is counted in, named as in periods.py.

const DAY = 864e5;
const isoDay = (days) => new Date(days * DAY).toISOString().slice(0, 10);
const yearOf = (day) => Number(day.slice(0, 4));
const monthOf = (day) => 12 * yearOf(day) + Number(day.slice(5, 7)) - 1;

/** Each unit numbers its periods without gaps, and labels them. */
export const UNITS = [
  { name: "day", index: (day) => Date.parse(day) / DAY, label: isoDay },
  {
    name: "week", // from Monday; day 0 was a Thursday
    index: (day) => Math.floor((Date.parse(day) / DAY + 3) / 7),
    label: (i) => isoDay(7 * i - 3),
  },
  {
    name: "month",
    index: monthOf,
    label: (i) => `${Math.floor(i / 12)}-${String((i % 12) + 1).padStart(2, "0")}`,
  },
  {
    name: "quarter",
    index: (day) => Math.floor(monthOf(day) / 3),
    label: (i) => `${Math.floor(i / 4)} Q${(i % 4) + 1}`,
  },
  { name: "year", index: yearOf, label: String },
];

/** From the first of some sorted days to the last. */
export const periodCount = (unit, days) => unit.index(days.at(-1)) - unit.index(days[0]) + 1;

/** The shortest of the units in which the days span no more than `most` periods. */
export const fittingUnit = (units, days, most) =>
  units.find((unit) => periodCount(unit, days) <= most) ?? units.at(-1);
