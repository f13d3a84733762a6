// Net sentiment over time.

const DAY = 864e5;
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);

// Each unit numbers its periods without gaps, and names them.
const UNITS = [
  { name: "day", index: (day) => Date.parse(day) / DAY, label: (i) => isoDay(i * DAY) },
  {
    name: "week",  // from Monday; day 0 was a Thursday
    index: (day) => Math.floor((Date.parse(day) / DAY + 3) / 7),
    label: (i) => isoDay((7 * i - 3) * DAY),
  },
  {
    name: "month",
    index: (day) => 12 * day.slice(0, 4) + (day.slice(5, 7) - 1),
    label: (i) => `${Math.floor(i / 12)}-${String((i % 12) + 1).padStart(2, "0")}`,
  },
  {
    name: "quarter",
    index: (day) => 4 * day.slice(0, 4) + Math.floor((day.slice(5, 7) - 1) / 3),
    label: (i) => `${Math.floor(i / 4)} Q${(i % 4) + 1}`,
  },
  { name: "year", index: (day) => +day.slice(0, 4), label: String },
];

const TREND = { height: 290, left: 45, top: 10, bottom: 210, floor: 262, mostPeriods: 200 };

// Net sentiment, or under a filter on sentiment, which would fix that, the share of reviews.
function trendMeasure(label) {
  if (!label) {
    const at = (found) => ({ ...netSentiment(found), value: netSentiment(found).net });
    return { name: "Net sentiment", at, text: netText, range: () => [-1, 1], level: (net) => netText({ net }) };
  }
  const { name, polarity: sign } = legend.labels[label];
  const at = (found, volume) => {
    const value = reviewCount(found) / volume, centre = (reviewCount(found) + 2) / (volume + 4);
    const margin = 1.96 * Math.sqrt(centre * (1 - centre) / (volume + 4));
    const low = Math.max(0, Math.min(value, centre - margin)), high = Math.min(1, Math.max(value, centre + margin));
    return { value, low, high, net: sign, uncertain: volume < legend.few };
  };
  const range = (points) => [0, Math.min(1, Math.ceil(5 * Math.max(0.01, ...points.map((p) => p.high))) / 5)];
  return { name: `Share of reviews with a ${name} mention`, at, text: (p) => percent(p.value), range, level: percent };
}

function chooseUnit(days, wanted, most) {
  const count = ({ index }) => index(days.at(-1)) - index(days[0]) + 1;
  const longEnough = UNITS.slice(Math.max(0, UNITS.findIndex(({ name }) => name === wanted)));
  return longEnough.find((unit) => count(unit) <= (wanted ? TREND.mostPeriods : most)) ?? UNITS.at(-1);
}

function drawTrend(mentions, pool, subject, { label, period, from, to }) {
  const [earliest, latest] = legend.usualDays;
  const isUsual = ({ day }) => day && (from || day >= earliest) && (to || day <= latest);
  const dated = mentions.filter((mention) => isUsual(mention.review));
  const undated = mentions.filter((mention) => !mention.review.day).length;
  const strays = mentions.length - dated.length - undated;
  const leftOut = (undated ? ` ${counted(undated, "mention")} without a readable date left out.` : "")
    + (strays ? ` ${counted(strays, "mention")} far from the other dates left out.` : "");
  byId("trend").replaceChildren();
  byId("trend-note").textContent = `No dated mentions.${leftOut}`;
  if (!dated.length) return;

  const { height, left, top, bottom, floor } = TREND, width = Math.max(byId("trend").clientWidth, 280);
  const usual = pool.filter(isUsual), days = [...new Set(usual.map((review) => review.day))].sort();
  const unit = chooseUnit(days, period, Math.min(width / 24, Math.max(6, usual.length / legend.few)));
  const volumes = groupBy(usual, (review) => unit.index(review.day));
  const found = groupBy(dated, (mention) => unit.index(mention.review.day)), measure = trendMeasure(label);
  const points = [...(label ? volumes : found).keys()].sort((a, b) => a - b).map((index) => {
    const own = found.get(index) ?? [];
    return { index, found: own, ...measure.at(own, volumes.get(index).length) };
  });

  const first = unit.index(days[0]), count = unit.index(days.at(-1)) - first + 1;
  const step = (width - left - 5) / count, [lowest, highest] = measure.range(points);
  const x = (index) => left + step * (index - first + 0.5);
  const y = (value) => bottom - (bottom - top) * (value - lowest) / (highest - lowest);
  const levels = [0, 1, 2, 3, 4].map((i) => lowest + i * (highest - lowest) / 4).flatMap((value) => [
    svg("line", { class: value ? "axis" : "zero", x1: left - 3, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 9, y: y(value) + 4, "text-anchor": "end" }, measure.level(value)),
  ]);
  const busiest = Math.max(...[...volumes.values()].map((own) => own.length));
  const bars = [...volumes].map(([index, own]) => {
    const tall = 38 * own.length / busiest;
    return svg("rect", { class: "volume", x: x(index) - 0.4 * step, y: floor - tall, width: 0.8 * step, height: tall });
  });
  const every = Math.ceil(85 / step);
  const ticks = Array.from({ length: Math.ceil(count / every) }, (_, i) => first + i * every)
    .filter((index) => x(index) < width - 30)
    .map((index) => svg("text", { x: x(index), y: height - 10, "text-anchor": "middle" }, unit.label(index)));
  const dots = points.map((point) => {
    const title = `${subject}, ${unit.name} ${unit.label(point.index)}`, cx = x(point.index);
    const volume = counted(volumes.get(point.index).length, "review");
    const text = `${title}: ${measure.text(point)}, ${counted(point.found.length, "mention")}, of ${volume}`;
    const click = () => openReviews(title, point.found);
    const keydown = (event) => {
      if (event.key === "Enter" || event.key === " ") { event.preventDefault(); click(); }
    };
    return svg("g", { class: netClass(point), role: "button", tabindex: 0, "aria-label": text, click, keydown },
      svg("title", {}, text),
      svg("rect", { x: cx - step / 2, y: 4, width: step, height: floor }),
      svg("line", { class: "interval", x1: cx, x2: cx, y1: y(point.low), y2: y(point.high) }),
      svg("circle", { cx, cy: y(point.value), r: Math.min(5, Math.max(2, step / 3)) }));
  });
  const line = svg("polyline", { points: points.map((p) => `${x(p.index)},${y(p.value)}`).join(" ") });
  byId("trend").append(svg("svg", { viewBox: `0 0 ${width} ${height}` }, levels, bars, ticks, line, dots));
  byId("trend-note").textContent = `${measure.name} by ${unit.name}, from the column ${legend.dateColumn}. `
    + `The bars are the number of reviews, up to ${number(busiest)}.${leftOut}`;
}
