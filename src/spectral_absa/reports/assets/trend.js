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

function drawTrend(mentions, subject) {
  const dated = mentions.filter((mention) => mention.review.day);
  const days = [...new Set(dated.map((mention) => mention.review.day))].sort();
  const undated = mentions.length - dated.length;
  const leftOut = undated ? ` ${counted(undated, "mention")} without a readable date left out.` : "";
  byId("trend").replaceChildren();
  byId("trend-note").textContent = `No dated mentions.${leftOut}`;
  if (!days.length) return;

  const width = Math.max(byId("trend").clientWidth, 280), height = 250;
  const most = Math.min(width / 24, Math.max(6, dated.length / legend.few));
  const unit = UNITS.find(({ index }) => index(days.at(-1)) - index(days[0]) < most) ?? UNITS.at(-1);
  const first = unit.index(days[0]), count = unit.index(days.at(-1)) - first + 1;
  const step = (width - 50) / count;
  const x = (period) => 45 + step * (period - first + 0.5);
  const y = (net) => 110 - 100 * net;
  const periods = [...groupBy(dated, (mention) => unit.index(mention.review.day))]
    .sort((a, b) => a[0] - b[0])
    .map(([period, found]) => ({ period, found, ...netSentiment(found) }));

  const levels = [1, 0.5, 0, -0.5, -1].flatMap((net) => [
    svg("line", { class: net ? "axis" : "zero", x1: 42, x2: width, y1: y(net), y2: y(net) }),
    svg("text", { x: 36, y: y(net) + 4, "text-anchor": "end" }, netText({ net })),
  ]);
  const every = Math.ceil(85 / step);
  const ticks = Array.from({ length: Math.ceil(count / every) }, (_, i) => first + i * every)
    .filter((period) => x(period) < width - 30)
    .map((period) => svg("text", { x: x(period), y: 235, "text-anchor": "middle" }, unit.label(period)));
  const points = periods.map((point) => {
    const title = `${subject}, ${unit.name} ${unit.label(point.period)}`;
    const label = `${title}: ${netText(point)}, ${counted(point.found.length, "mention")}`;
    const click = () => openReviews(title, point.found);
    const keydown = (event) => {
      if (event.key === "Enter" || event.key === " ") { event.preventDefault(); click(); }
    };
    const cx = x(point.period);
    return svg("g", { class: netClass(point), role: "button", tabindex: 0, "aria-label": label, click, keydown },
      svg("title", {}, label),
      svg("rect", { x: cx - step / 2, y: 4, width: step, height: 212 }),
      svg("line", { class: "interval", x1: cx, x2: cx, y1: y(point.low), y2: y(point.high) }),
      svg("circle", { cx, cy: y(point.net), r: 5 }));
  });
  const line = svg("polyline", { points: periods.map((p) => `${x(p.period)},${y(p.net)}`).join(" ") });
  byId("trend").append(svg("svg", { width, height }, levels, ticks, line, points));
  byId("trend-note").textContent = `Net sentiment by ${unit.name}, from the column ${legend.dateColumn}.${leftOut}`;
}
