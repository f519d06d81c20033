// The story of each run, and how those have moved each agent's Animus.

import { h } from "../core/dom.js";
import { moment as when, percent, positionOf } from "../core/words.js";
import { fadingChart } from "../parts/chart.js";
import { card, chip, command, note, older, said } from "../parts/widgets.js";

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
  const { commands, cites } = await moment.read("saga.show", { id });
  if (!commands.length) return note("Its words have been erased.");
  return h(
    "ol.tale",
    commands.map((line, n) => {
      const [verb] = line.split(" ", 1);
      return h(
        "li",
        h("code", verb),
        h(
          "span",
          said(line.slice(verb.length).trim(), 2000),
          (cites[n] ?? []).map((cited) => [" ", moment.eventLink(positionOf(cited))]),
        ),
      );
    }),
  );
}

export async function sagas(moment) {
  const list = await moment.latest("saga.list", "sagas", 8);
  if (!list.items.length) {
    return card(
      "Sagas",
      null,
      note(
        "A saga is the story of an agent's run. It leaves lessons, and moves the agent's Animus.",
      ),
      command("dreamledger saga generate MOLE --failure --log-file run.log"),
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
