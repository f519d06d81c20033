// The story of each run, and how those have moved each agent's Animus.

import { h } from "../core/dom.js";
import { moment as when, percent, positionOf } from "../core/words.js";
import { fadingChart } from "../parts/chart.js";
import { card, chip, command, note, older, said } from "../parts/widgets.js";
import { memoryAt } from "./mending.js";

const AGENTS_SHOWN = 4;
const DAYS_AHEAD = 3;

async function animus(moment, agent) {
  const it = await moment.read("saga.animus", { agent, time: moment.time });
  const series = moment.series(`agent:${agent}`, DAYS_AHEAD);
  return h(
    "section.stack",
    { "data-key": agent },
    h(
      "p",
      h("b", agent),
      ` is ${it.stance}. `,
      h("span.note", `Resistance ${percent(it.resistance)}, magnetism ${percent(it.magnetism)}`),
    ),
    fadingChart(
      `The Animus of ${agent}`,
      series,
      { resistance: "table", magnetism: "memory" },
      moment.time,
    ),
  );
}

async function tale(moment, id) {
  const { lines, cites, lessons } = await moment.read("page/saga", { id });
  if (!lines.length) return note("Its words have been erased.");
  const told = (verb) =>
    lines.map(
      (it, n) =>
        it.verb === verb &&
        h(
          "li",
          said(it.text, 2000),
          (cites[n] ?? []).map((cited) => [" ", moment.eventLink(positionOf(cited))]),
        ),
    );
  return h(
    ".tale",
    h("h3.label", "What happened"),
    h("ol", told("PERTURBO")),
    lessons.length > 0 && [
      h("h3.label", lessons.length > 1 ? "The lessons" : "The lesson"),
      h("ul", await Promise.all(lessons.map((it) => lesson(moment, positionOf(it))))),
    ],
  );
}

async function lesson(moment, position) {
  const it = await memoryAt(moment, position);
  return it && h("li", said(it.text, 2000), " ", moment.memoryLink(position));
}

export async function sagas(moment) {
  const list = await moment.latest("saga.list", "sagas", 8);
  if (!list.items.length) {
    return card(
      "Sagas",
      null,
      note(
        "A session that got past a failure gets a saga, and leaves a lesson. This tells them now:",
      ),
      command("dreamledger saga review"),
    );
  }
  const chosen = list.items.find((it) => it.id === moment.place.saga) ?? list.items[0];
  const agents = [
    ...new Map([chosen, ...list.items].map((it) => [it.agent.toLowerCase(), it.agent])).values(),
  ];
  const [lines, ...animi] = await Promise.all([
    tale(moment, chosen.id),
    ...agents.slice(0, AGENTS_SHOWN).map((agent) => animus(moment, agent)),
  ]);
  return h(
    ".split.even",
    card(
      "Sagas",
      null,
      h(
        "ul.items",
        list.items.map((it) =>
          h(
            "li",
            { "data-key": it.id },
            h(
              "button.item.told",
              {
                "aria-expanded": `${it === chosen}`,
                onclick: () => moment.app.set({ saga: it.id }),
              },
              h(
                "span.row",
                chip(
                  it.kind === "run" ? (it.success ? "success" : "failure") : it.kind,
                  it.success ? "good" : "bad",
                ),
                h("b", it.agent),
                it.task && said(it.task, 120),
                h("span.note", when(it.time)),
              ),
            ),
            it === chosen && lines,
          ),
        ),
      ),
      older(list),
    ),
    card("Animus over time", null, animi),
  );
}
