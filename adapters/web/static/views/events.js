// The log, filtered and searched, and one event whole.

import { h } from "../core/dom.js";
import {
  clipped,
  domainOf,
  exactly,
  moment as when,
  plain,
  spaced,
  wordsOf,
} from "../core/words.js";
import { change, isTelling } from "../parts/changes.js";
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

const KINDS = [
  ["", "All"],
  ["session", "Sessions"],
  ["memory", "Memory"],
  ["dream", "Dreams"],
  ["table,canon,world", "Table"],
  ["quest,progress", "Progress"],
  ["saga", "Sagas"],
  ["tree", "Trees"],
  ["ledger", "Ledger"],
];
const CAUSES_SHOWN = 12;

function row({ app }, event, chosen) {
  return h(
    "li",
    { "data-key": event.id },
    h(
      "button.item.event",
      {
        class: `tone-${domainOf(event.type)}`,
        "aria-current": event.position === chosen && "true",
        onclick: () => app.set({ event: event.position }, true),
      },
      h("span.ref", `#${event.position}`),
      h("span.type", event.type),
      h(
        "span.gist",
        event.problem && chip("damaged", "bad"),
        event.summary && h("span", event.summary, " "),
        h("span.words", { dir: "auto" }, wordsOf(event)),
      ),
      h("time.note", when(event.happened)),
    ),
  );
}

async function inspector(moment, position) {
  const { app, reader, head } = moment;
  const event = await reader.read("ledger.show", { position });
  if (event.problem) moment.damage.add(event.problem);
  const [step, ...causes] = await Promise.all([
    reader.read("ledger.step", { position }).catch((error) => ({ error })),
    ...event.causes
      .slice(0, CAUSES_SHOWN)
      .map((cause) => reader.read("ledger.show", { position: cause })),
  ]);
  const only = (filter, label) =>
    h("button.link", { title: "Show only these", onclick: () => app.set(filter) }, label);
  const section = (title, ...body) => h("section", h("h3.label", title), body);
  return h(
    "aside.card.detail",
    { class: moment.place.event && "chosen", "aria-label": "Event" },
    h(
      "header",
      h("h2", `#${position}`),
      chip(event.type, domainOf(event.type)),
      h("span.gap"),
      position !== moment.at &&
        position <= head &&
        h("button", { onclick: () => moment.jumpTo(position) }, "Go here"),
      moment.place.event && iconButton("close", "Close", () => app.set({ event: null })),
    ),
    event.summary && h("p.lead", event.summary),
    event.problem && h("p.bad", event.problem),
    event.erased && note("Its text has been erased. The chain still verifies."),
    Object.entries(event.text).map(([name, text]) =>
      section(spaced(name), h("blockquote", said(text, 50_000))),
    ),
    section(
      "What it changed",
      step.changes?.some(isTelling)
        ? h(
            "ul.rows",
            step.changes.filter(isTelling).map((it) => change(it)),
          )
        : note(step.error?.message ?? "Nothing but bookkeeping."),
    ),
    section(
      "Causes",
      causes.length
        ? h(
            "ul.rows",
            causes.map((cause) =>
              h(
                "li",
                moment.eventLink(cause.position),
                " ",
                h("code", cause.type),
                " ",
                said(clipped(`${cause.summary} ${wordsOf(cause)}`, 160)),
              ),
            ),
            event.causes.length > CAUSES_SHOWN &&
              h(
                "li",
                event.causes.slice(CAUSES_SHOWN, 200).map((at) => [moment.eventLink(at), " "]),
              ),
          )
        : note("It cites no earlier event."),
    ),
    Object.keys(event.data).length > 0 &&
      section(
        "Fields",
        facts(
          Object.entries(event.data).map(([name, value]) => [
            spaced(name),
            h("code", clipped(plain(value), 2000)),
          ]),
        ),
      ),
    section(
      "Seal",
      facts([
        ["id", h("code", event.id)],
        ["type", only({ type: event.type }, `${event.type}, version ${event.version}`)],
        ["by", `the ${event.role}${event.audience === "dm" ? ", hidden from the player" : ""}`],
        event.session && ["session", only({ session: event.session }, event.session)],
        ["happened", exactly(event.happened)],
        ["recorded", exactly(event.recorded)],
        ["hash", h("code", event.hash)],
        ["follows", h("code", event.prev)],
      ]),
    ),
  );
}

export async function events(moment) {
  const { app, place } = moment;
  const filter = {
    type: place.type || null,
    session: place.session || null,
    text: place.q || null,
  };
  const chosen = place.event ?? moment.event?.position;
  const [list, detail] = await Promise.all([
    moment.log("events", filter, 40),
    chosen &&
      inspector(moment, chosen).catch((error) => card("Event", null, h("p.bad", error.message))),
  ]);
  const clear = (name) =>
    h(
      "button",
      { title: "Remove this filter", onclick: () => app.set({ [name]: null }) },
      `${place[name]} ×`,
    );
  return [
    h(
      ".toolbar",
      search("Search events", place.q, (q) => app.set({ q })),
      choices("Kind of event", KINDS, place.type ?? "", (type) => app.set({ type })),
      place.type && !KINDS.some(([type]) => type === place.type) && clear("type"),
      place.session && clear("session"),
    ),
    h(
      ".split",
      h(
        ".stack",
        moment.head === 1 &&
          empty(
            "events",
            "The ledger is new",
            "Remember something, and watch it arrive here.",
            'dreamledger observe "CI runs on every push"',
          ),
        h(
          "section.card.flush",
          { "aria-label": "Events" },
          h(
            "ul.items",
            list.items.map((event) => row(moment, event, chosen)),
          ),
          !list.items.length &&
            !list.searching &&
            empty(
              "events",
              "No event matches",
              list.next
                ? "None so far. There is more to look through."
                : "Try other words, another kind, or a later position.",
            ),
          older(list),
        ),
      ),
      detail,
    ),
  ];
}
