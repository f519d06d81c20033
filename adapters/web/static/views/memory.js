// The five layers, search with its reasons, what waits for a decision, and what sessions were told.

import { h } from "../core/dom.js";
import { moment as when, plural, positionOf, spaced } from "../core/words.js";
import { fadingChart } from "../parts/chart.js";
import {
  card,
  chip,
  choices,
  empty,
  facts,
  iconButton,
  note,
  older,
  said,
  search,
} from "../parts/widgets.js";
import { deeds, memoryAt, unsettled } from "./mending.js";

const LAYERS = {
  episodic: ["memory", "What was said, turn by turn."],
  consolidated: ["tree", "Statements that a dream has drawn out."],
  semantic: ["dream", "Settled knowledge."],
  directive: ["table", "Rules, which open every brief."],
  reference: ["progress", "Documents, and where to find things."],
};
const ADDED = ["keywords", "meaning", "context", "that_day"];
const SHOWN = 8;
const DAYS_AHEAD = 14;

const labels = (it) => [
  chip(it.layer, LAYERS[it.layer][0]),
  it.status !== "active" && chip(it.status, it.status === "disputed" ? "bad" : "plain"),
  it.proposed && chip("proposed rule", "warn"),
  it.pinned && chip("pinned", "accent"),
];

/** The terms that are added, then the factors that multiply them. */
function factors({ score, factors: all }) {
  const term = ([name, value]) =>
    h(
      "span.factor",
      { class: Math.abs(value - (ADDED.includes(name) ? 0 : 1)) < 0.005 && "neutral" },
      spaced(name),
      " ",
      h("b", value.toFixed(2)),
    );
  const terms = Object.entries(all ?? {});
  return h(
    "span.factors",
    h("span.factor.score", "score ", h("b", score.toFixed(3))),
    terms.filter(([name]) => ADDED.includes(name)).map((it, n) => [n ? "+" : "= (", term(it)]),
    terms.length > 0 && ") ",
    terms.filter(([name]) => !ADDED.includes(name)).map((it) => ["×", term(it)]),
  );
}

function row({ app, place }, it) {
  const position = positionOf(it.id);
  return h(
    "li",
    { "data-key": it.id },
    h(
      "button.item.memory",
      {
        class: !["active", "disputed"].includes(it.status) && "former",
        "aria-current": position === place.memory && "true",
        onclick: () => app.set({ memory: position }, true),
      },
      said(it.passage ?? it.text, 400),
      h(
        "span.row",
        labels(it),
        h(
          "span.note",
          [it.speaker, when(it.time), it.sources.length > 1 && plural(it.sources.length, "source")]
            .filter(Boolean)
            .join(" · "),
        ),
      ),
      "score" in it && factors(it),
    ),
  );
}

async function detail(moment, position) {
  const it = await memoryAt(moment, position);
  const close = iconButton("close", "Close", () => moment.app.set({ memory: null }));
  const frame = (...body) =>
    h(
      "aside.card.detail.chosen",
      { "data-key": "detail", "aria-label": "Memory" },
      h("header", h("h2", `Memory #${position}`), close),
      body,
    );
  if (!it) return frame(note("There was no such memory at this position."));
  const sources = await Promise.all(
    it.sources.slice(-SHOWN).map((id) => moment.read("ledger.show", { position: id })),
  );
  const replaced = await Promise.all(it.replaces.map((id) => memoryAt(moment, positionOf(id))));
  const series = moment.series(it.id, DAYS_AHEAD);
  const link = (id) => [moment.memoryLink(positionOf(id)), " "];
  return frame(
    h("blockquote", said(it.text, 50_000)),
    h(".row", labels(it), h("code.id", { title: "Its id" }, it.id)),
    deeds(moment, it),
    replaced
      .filter(Boolean)
      .map((old) => note("It replaced ", link(old.id), h("q", said(old.text, 300)))),
    h(
      "section",
      h("h3.label", "Retention"),
      fadingChart(
        "Retention and freshness over time",
        series,
        { retention: "dream", freshness: "memory" },
        moment.time,
      ),
      note(
        series?.points.some((point) => point.values.retention)
          ? "Each spaced recall restores retention, and slows its fall. Freshness fades with age."
          : "It has never been recalled, so it has no retention yet. Freshness fades with age.",
      ),
    ),
    h(
      "section",
      h("h3.label", plural(it.sources.length, "source")),
      h(
        "ul.rows",
        sources.map((source) =>
          h(
            "li",
            said(source.text.text, 300),
            note(
              moment.eventLink(source.position),
              " ",
              [source.text.speaker, source.session, when(source.happened)]
                .filter(Boolean)
                .join(" · "),
            ),
          ),
        ),
      ),
      it.sources.length > SHOWN && note(`These are the latest ${SHOWN}.`),
    ),
    facts([
      ["words of", `the ${it.source}`],
      ["project", it.project],
      ["from", it.origin],
      ["quote", it.quote && said(it.quote)],
      it.replaced_by && ["replaced by", link(it.replaced_by)],
      it.disputed_with.length > 0 && ["disputed with", it.disputed_with.map(link)],
    ]),
  );
}

async function told(moment) {
  const { app, place } = moment;
  const list = await moment.log(
    "told",
    { type: "memory.recalled,memory.shown" },
    4,
  );
  const rows = await Promise.all(
    list.items.map(async (event) => {
      const { memories, scores, form } = event.data;
      const open = event.position === Number(place.told);
      const given =
        open &&
        (await moment.some("given", memories, async (position, n) => {
          const source = await moment.read("ledger.show", { position });
          return h(
            "li",
            moment.memoryLink(position),
            " ",
            said(source.text.text, 300),
            scores && h("span.note", ` ${scores[n].toFixed(2)}`),
          );
        }));
      return h(
        "li",
        { "data-key": event.id },
        h(
          "button.item.told",
          {
            "aria-expanded": `${open}`,
            onclick: () => app.set({ told: open ? null : event.position }),
          },
          h(
            "span.row",
            chip(form ?? "recall", "memory"),
            h("b", event.session ?? "no session"),
            h(
              "span.note",
              `${plural(memories.length, "memory", "memories")} · ${when(event.happened)}`,
            ),
          ),
          Object.values(event.text).map((text) => said(text, 200)),
        ),
        given && h("ul.given", given),
        given &&
          event.session &&
          h(
            "a",
            { href: app.linkTo("sessions", { session: event.session, step: event.position }) },
            "Read it in its session",
          ),
      );
    }),
  );
  return card(
    "What a session was told",
    null,
    rows.length
      ? h("ul.items", rows)
      : !list.next && note("Each brief and recall that an agent is given is listed here."),
    older(list),
  );
}

function found(moment, layer) {
  const query = moment.place.q?.trim();
  if (!query) return moment.browse(layer ?? "memories", "memories");
  return moment.list("hits", [query, layer], async (cursor) => {
    const limit = (cursor ?? 0) + 10;
    const { hits } = await moment.read("memory.recall", {
      query,
      layer,
      limit,
      explain: true,
      peek: true,
      time: moment.time,
    });
    return { items: hits.slice(limit - 10), next: hits.length === limit ? limit : null };
  });
}

export async function memory(moment) {
  const { app, place } = moment;
  const layer = Object.hasOwn(LAYERS, place.layer) ? place.layer : null;
  const [list, ...side] = await Promise.all([
    found(moment, layer),
    place.memory && detail(moment, place.memory),
    unsettled(moment),
    told(moment),
  ]);
  const layers = Object.entries(LAYERS).map(([name, [tone]]) => [
    name,
    [h("i.dot", { class: `tone-${tone}` }), name],
  ]);
  const nothing = place.q
    ? empty("memory", "Nothing is recalled", "Try other words, another layer, or a later position.")
    : empty(
        "memory",
        "Nothing is remembered here yet",
        "Tell it something, and watch it arrive.",
        `dreamledger observe "CI runs on every push"${layer ? ` --layer ${layer}` : ""}`,
      );
  return [
    h(
      ".toolbar",
      search("Search memory", place.q, (q) => app.set({ q })),
      choices("Layer", [[null, "all"], ...layers], layer, (name) => app.set({ layer: name })),
      layer && note(LAYERS[layer][1]),
    ),
    h(
      ".split.side-first",
      { class: place.q && "searching" },
      h(
        "section.card.flush",
        { "aria-label": "Memories" },
        h(
          "ul.items",
          list.items.map((it) => row(moment, it)),
        ),
        !list.items.length && !list.next && nothing,
        older(list, place.q ? "Show more" : "Show older"),
      ),
      h(".stack", side),
    ),
  ];
}
