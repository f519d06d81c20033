// The band across the top: the pace of events, sessions, dreams, pins and the playhead.

import { h, show, svg } from "../core/dom.js";
import { moment, number, plural, wordsOf } from "../core/words.js";
import { icon } from "./icons.js";
import { iconButton } from "./widgets.js";

const AROUND = 3;
const [DRAGGED_PIXELS, ZOOM_STEP, NARROWEST] = [4, 4, 20];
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
function bars(buckets, share, name) {
  const heights = densities(buckets);
  const paths = new Map();
  buckets.forEach(({ start, end, domains }, index) => {
    const [domain] = Object.entries(domains).sort((a, b) => b[1] - a[1])[0];
    const [left, width] = [share(start - 1) * WIDTH, (share(end) - share(start - 1)) * WIDTH];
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
  /** The stretch that is shown, as `(after, upto]`; null for the whole. */
  #window = null;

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
    this.track.addEventListener("pointerdown", (event) => this.#grab(event));
    element.append(this.parts.controls, this.track);
  }

  get #stretch() {
    return this.#window ?? [0, this.app.head];
  }

  /** A drag may begin anywhere. A press that does not move opens the mark that it is on. */
  #grab(down) {
    if (down.button) return;
    const { track, app } = this;
    const [box, [after, upto]] = [track.getBoundingClientRect(), this.#stretch];
    const scrub = ({ clientX }) => {
      const share = Math.min(Math.max((clientX - box.left) / box.width, 0), 1);
      app.scrub(Math.max(Math.round(after + share * (upto - after)), after + 1));
    };
    const mark = down.target.closest("[data-opens]")?.dataset;
    let dragged = !mark;
    if (dragged) scrub(down);
    track.setPointerCapture(down.pointerId);
    track.onpointermove = (event) => {
      dragged ||= Math.abs(event.clientX - down.clientX) > DRAGGED_PIXELS;
      if (dragged) scrub(event);
    };
    track.onpointerup = track.onpointercancel = ({ type }) => {
      track.onpointermove = track.onpointerup = track.onpointercancel = null;
      if (!dragged && type === "pointerup") app.open(mark.opens, JSON.parse(mark.place));
    };
  }

  zoom(direction) {
    const [after, upto] = this.#stretch;
    this.#centre(Math.max(Math.round((upto - after) / ZOOM_STEP ** direction), NARROWEST));
    this.draw();
  }

  #centre(width) {
    const { head, position } = this.app;
    const upto = Math.min(Math.max(position + Math.floor(width / 2), width), head);
    this.#window = width < head ? [upto - width, upto] : null;
  }

  /** Cheap enough for every frame of a drag: the bars are drawn only when they change. */
  draw() {
    const { app, slider } = this;
    const { head, place, position } = app;
    const [first, last] = this.#stretch;
    if (position <= first || position > last) this.#centre(last - first);
    const [after, upto] = this.#stretch;
    const share = (at) => Math.min(Math.max((at - after) / (upto - after), 0), 1);
    const given = { buckets: innerWidth < 700 ? 80 : 200, after, at: upto };
    const outline = app.reader.soon("outline", "ledger.timeline", given).result;
    slider.max = head;
    slider.value = position;
    slider.setAttribute("aria-valuetext", `Event ${number(position)} of ${number(head)}`);
    show(this.parts.controls, this.#controls());
    const pins = [place.a, place.b].filter(Boolean).map(share);
    show(
      this.parts.pins,
      pins.length === 2 && h("i.between", { vars: { from: pins[0], to: pins[1] } }),
      pins.map((from, n) => h("b.pin", { vars: { from } }, "AB"[n])),
      this.#window && h("span.stretch", `#${number(after + 1)} to #${number(upto)}`),
    );
    if (outline && [outline, after, upto].some((it, n) => it !== this.#drawn[n])) {
      this.#drawn = [outline, after, upto];
      show(this.parts.marks, this.#marks(outline, share));
    }
    for (const part of this.track.querySelectorAll(".playhead, .bars")) {
      part.style.setProperty("--at", share(position));
    }
  }

  #marks({ buckets, sessions, dreams }, share) {
    const opens = (view, place) => ({ "data-opens": view, "data-place": JSON.stringify(place) });
    return [
      h(".bars", bars(buckets, share, "ahead"), bars(buckets, share, "behind")),
      h(
        ".sessions",
        sessions.map(({ session, start, end }) => {
          const atTable = session.startsWith("table:");
          const [from, to] = [share(start - 1), share(end)];
          return h(
            "span",
            {
              class: atTable ? "tone-table" : "tone-memory",
              title: `Session ${session}`,
              vars: { from, to },
              ...(atTable ? opens("table", { at: end }) : opens("sessions", { session, at: null })),
            },
            to - from > LABELLED && h("span", atTable ? "at the table" : session),
          );
        }),
      ),
      dreams
        .filter(({ position }) => position > this.#stretch[0])
        .map(({ id, position, changes }) =>
          h(
            "span.dream-mark",
            {
              vars: { from: share(position) },
              title: `Dream at #${position}: ${plural(changes, "change")}`,
              ...opens("dreams", { dream: id, at: null }),
            },
            icon("moon"),
          ),
        ),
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
        ".transport.zoom",
        iconButton("less", "Zoom out", () => this.zoom(-1), { disabled: !this.#window }),
        iconButton("more", "Zoom in", () => this.zoom(1)),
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
