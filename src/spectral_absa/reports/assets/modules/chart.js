// A chart of one value in each period, above bars of the number of reviews.

import { scoreClass, svg } from "./elements.js";

const [HEIGHT, LEFT, TOP, BOTTOM, FLOOR, BAR] = [290, 48, 10, 210, 262, 38];
const TICK_WIDTH = 85;

/** Round levels from 0 that just take in the highest value. */
export function levelsUpTo(highest) {
  const power = 10 ** Math.floor(Math.log10(highest / 5));
  const step = [1, 2, 5, 10].map((x) => x * power).find((x) => 5 * x >= highest);
  return Array.from({ length: Math.ceil(highest / step - 1e-9) + 1 }, (_, i) => i * step);
}

function asButton(text, click) {
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    click(event);
  };
  return { role: "button", tabindex: 0, "aria-label": text, click, keydown };
}

/**
 * Periods are numbered from 0 to `count`, and `volumes` maps those numbers to reviews.
 * A point has its `period`, its `score`, a `text`, and what a `click` does.
 */
export function chart({ width, count, periodLabel, levels, levelLabel, volumes, points }) {
  const step = (width - LEFT - 5) / count;
  const [lowest, highest] = [levels[0], levels.at(-1)];
  const x = (period) => LEFT + step * (period + 0.5);
  const y = (value) =>
    BOTTOM - (BOTTOM - TOP) * (Math.min(value, highest) - lowest) / (highest - lowest);

  const grid = levels.flatMap((level) => [
    svg("line", {
      class: level ? "axis" : "zero",
      x1: LEFT - 3,
      x2: width,
      y1: y(level),
      y2: y(level),
    }),
    svg("text", { class: "level", x: LEFT - 9, y: y(level) + 4 }, levelLabel(level)),
  ]);
  const every = Math.ceil(TICK_WIDTH / step);
  const ticks = Array.from({ length: Math.ceil(count / every) }, (_, i) => i * every)
    .filter((period) => x(period) < width - 30)
    .map((period) => svg("text", { x: x(period), y: HEIGHT - 10 }, periodLabel(period)));
  const busiest = Math.max(...volumes.values());
  const bars = [...volumes].map(([period, volume]) => {
    const size = { width: 0.8 * step, height: BAR * volume / busiest };
    return svg("rect", { class: "volume", x: x(period - 0.4), y: FLOOR - size.height, ...size });
  });
  const corners = points.map(({ period, score }) => `${x(period)},${y(score.value)}`);
  const dots = points.map(({ period, score, text, click }) => {
    const [cx, cy] = [x(period), y(score.value)];
    return svg("g", { class: scoreClass(score), ...asButton(text, click) }, [
      svg("title", {}, text),
      svg("rect", { x: x(period - 0.5), y: 4, width: step, height: FLOOR }),
      svg("line", { class: "interval", x1: cx, x2: cx, y1: y(score.low), y2: y(score.high) }),
      score.value > highest + 1e-9
        ? svg("path", { d: `M${cx - 5} ${cy + 3} h10 l-5 -9 z` })
        : svg("circle", { cx, cy, r: Math.min(5, Math.max(2, step / 3)) }),
    ]);
  });
  const line = svg("polyline", { points: corners.join(" ") });
  return svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}` }, grid, bars, ticks, line, dots);
}
