// Lines over positions or times. The drawing stretches to its box, so its words are HTML.

import { h, svg } from "../core/dom.js";
import { day } from "../core/words.js";

const [WIDTH, HEIGHT] = [1000, 100];

/** `lines` are `{name, tone, points: [[x, y]]}`. What lies past `cursor` is drawn faint. */
export function chart({ label, lines, from, to, top, cursor, stepped, ends, scale, onpick }) {
  const share = (x) => Math.min(Math.max((x - from) / (to - from || 1), 0), 1);
  const across = (x) => (share(x) * WIDTH).toFixed(1);
  const up = (y) => (HEIGHT - (y / (top || 1)) * HEIGHT).toFixed(1);
  const drawn = () =>
    lines
      .filter((line) => line.points.length)
      .map(({ tone, points }) => {
        const path =
          points
            .map(([x, y], n) =>
              !n
                ? `M${across(x)} ${up(y)}`
                : `${stepped ? "H" : "L"}${across(x)}${stepped ? "V" : " "}${up(y)}`,
            )
            .join("") + `H${WIDTH}`;
        return svg(
          "g",
          { class: `tone-${tone}` },
          svg("path.area", { d: `${path}V${HEIGHT}H${across(points[0][0])}Z` }),
          svg("path.line", { d: path }),
        );
      });
  const layer = (name) =>
    svg(`svg.${name}`, { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" }, drawn());
  const onclick =
    onpick &&
    ((event) => {
      const box = event.currentTarget.getBoundingClientRect();
      onpick(Math.round(from + ((event.clientX - box.left) / box.width) * (to - from)));
    });
  return h(
    "figure.chart",
    { class: onpick && "pickable" },
    h(
      ".plot",
      {
        role: "img",
        "aria-label": label,
        vars: { at: share(cursor), lines: lines.length },
        onclick,
      },
      layer("ahead"),
      layer("behind"),
      h("i.cursor"),
      scale && h("span.scale", scale),
    ),
    h(
      "figcaption",
      h("span", ends[0]),
      h(
        "span.legend",
        lines.map(({ name, tone }) => h("span", { class: `tone-${tone}` }, name)),
      ),
      h("span", ends[1]),
    ),
  );
}

/** For a `ledger.series` of values from 0 to 1. `tones` names the lines. */
export function fadingChart(label, series, tones, now) {
  if (!series?.points.length) return h("figure.chart", h(".plot"), h("figcaption", "…"));
  const times = series.points.map((point) => Date.parse(point.time));
  const lines = Object.entries(tones).map(([name, tone]) => ({
    name,
    tone,
    points: series.points.map((point, n) => [times[n], point.values[name]]),
  }));
  const [from, to] = [times[0], times.at(-1)];
  const ends = [day(from), day(to)];
  return chart({ label, lines, from, to, top: 1, cursor: Date.parse(now), ends, scale: "100%" });
}
