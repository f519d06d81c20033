// The band across the top: the pace of events, sessions, dreams, pins and the playhead.

import { h, show, svg } from "../core/dom.js";
import { moment, number, plural, wordsOf } from "../core/words.js";
import { icon } from "./icons.js";
import { iconButton } from "./widgets.js";

const AROUND = 3;
const LABELLED = 0.025;
const [WIDTH, HEIGHT] = [1000, 100];

/** Events a second around each bucket, on a log scale from 0 to 1. */
function densities(buckets) {
  const rates = buckets.map((_, index) => {
    let [sum, weights] = [0, 0];
    for (let away = -AROUND; away <= AROUND; away++) {
      const near = buckets[index + away];
      if (!near) continue;
      const weight = 2 ** -Math.abs(away);
      sum += weight * Math.log((near.end - near.start + 1) / (near.seconds + 1));
      weights += weight;
    }
    return sum / weights;
  });
  const most = Math.max(...rates);
  const range = Math.max(most - Math.min(...rates), 2);
  return rates.map((rate) => 1 - (most - rate) / range);
}

/** One path for each domain, which is far cheaper to restyle on a drag than a shape for each bar. */
function bars(buckets, head, name) {
  const heights = densities(buckets);
  const paths = new Map();
  buckets.forEach(({ start, end, domains }, index) => {
    const [domain] = Object.entries(domains).sort((a, b) => b[1] - a[1])[0];
    const [left, width] = [(start - 1) / head, (end - start + 1) / head].map((it) => it * WIDTH);
    const top = HEIGHT * 0.84 * (1 - heights[index]);
    const bar = `M${left + width * 0.14} ${HEIGHT}V${top}h${width * 0.72}V${HEIGHT}Z`;
    paths.set(domain, (paths.get(domain) ?? "") + bar);
  });
  return svg(
    `svg.${name}`,
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" },
    [...paths].map(([domain, d]) => svg("path", { class: `tone-${domain}`, d })),
  );
}

export class Timeline {
  #drawn = [];

  constructor(element, app) {
    this.app = app;
    this.parts = { controls: h(".controls"), marks: h(".marks"), pins: h(".pins") };
    this.slider = h("input", {
      type: "range",
      min: 1,
      step: 1,
      "aria-label": "Position in history",
      oninput: ({ target }) => app.scrub(Number(target.value)),
    });
    this.track = h(".track", this.slider, this.parts.marks, this.parts.pins, h("i.playhead"));
    element.append(this.parts.controls, this.track);
  }

  /** Cheap enough for every frame of a drag: the bars are drawn only when they change. */
  draw(outline) {
    const { app, slider } = this;
    const { head, place } = app;
    slider.max = head;
    slider.value = app.position;
    slider.setAttribute("aria-valuetext", `Event ${number(app.position)} of ${number(head)}`);
    show(this.parts.controls, this.#controls());
    const pins = [place.a, place.b].filter(Boolean).map((at) => Math.min(at / head, 1));
    show(
      this.parts.pins,
      pins.length === 2 && h("i.between", { vars: { from: pins[0], to: pins[1] } }),
      pins.map((from, n) => h("b.pin", { vars: { from } }, "AB"[n])),
    );
    if (outline && (outline !== this.#drawn[0] || head !== this.#drawn[1])) {
      this.#drawn = [outline, head];
      show(this.parts.marks, this.#marks(outline, head));
    }
    for (const part of this.track.querySelectorAll(".playhead, .bars")) {
      part.style.setProperty("--at", app.position / head);
    }
  }

  #marks({ buckets, sessions, dreams }, head) {
    const { app } = this;
    return [
      h(".bars", bars(buckets, head, "ahead"), bars(buckets, head, "behind")),
      h(
        ".sessions",
        sessions.map(({ session, start, end }) => {
          const atTable = session.startsWith("table:");
          return h(
            "span",
            {
              class: atTable ? "tone-table" : "tone-memory",
              title: `Session ${session}`,
              vars: { from: (start - 1) / head, to: end / head },
              onclick: () => app.scrub(end),
            },
            (end - start) / head > LABELLED && h("span", atTable ? "at the table" : session),
          );
        }),
      ),
      dreams.map(({ id, position, changes }) => {
        const label = `Dream at #${position}: ${plural(changes, "change")}`;
        return h(
          "button.dream-mark",
          {
            vars: { from: position / head },
            title: label,
            "aria-label": label,
            tabindex: -1,
            onclick: () => app.open("dreams", { dream: id, at: null }),
          },
          icon("moon"),
        );
      }),
    ];
  }

  #controls() {
    const { app } = this;
    const { event, place, live, playing, connected } = app;
    const onchange = ({ target }) => target.value && app.scrub(Math.round(Number(target.value)));
    const onsubmit = (submitted) => submitted.preventDefault();
    return [
      h(
        ".transport",
        iconButton("back", "Step back", () => app.step(-1)),
        iconButton(
          playing ? "pause" : "play",
          playing ? "Pause" : "Play",
          () => app.play(!playing),
          { class: "primary" },
        ),
        iconButton("forward", "Step forward", () => app.step(1)),
      ),
      h(
        "form.position",
        { onsubmit, novalidate: true },
        "#",
        h("input", {
          type: "number",
          min: 1,
          max: app.head,
          value: app.position,
          onchange,
          "aria-label": "Go to position",
          vars: { digits: `${app.position}`.length },
        }),
        h("span.note", `of ${number(app.head)}`),
      ),
      h(
        "p.caption",
        event && [
          h("time", moment(event.happened)),
          h("b", event.type),
          event.summary,
          " ",
          wordsOf(event),
        ],
      ),
      h(
        "button",
        { onclick: () => app.pin(), title: "Pin two positions to compare them (P)" },
        icon("pin"),
        h("span.wide", place.a && !place.b ? "Pin B" : "Pin"),
      ),
      h(
        "button.live",
        {
          class: connected ? null : "lost",
          "aria-pressed": `${live}`,
          title: "Follow new events (End)",
          onclick: () => app.scrub(app.head),
        },
        h("i"),
        connected ? "Live" : "Offline",
      ),
    ];
  }
}
