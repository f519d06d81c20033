// Rank and XP, quests by drift, rewards and achievements.

import { h } from "../core/dom.js";
import { number, percent, positionOf, relative } from "../core/words.js";
import { icon } from "../parts/icons.js";
import { card, chip, command, meter, note, older, prose, said } from "../parts/widgets.js";
import { sagas } from "./sagas.js";

const DRIFTS = {
  blooming: "good",
  healthy: "memory",
  drifting: "warn",
  cracking: "table",
  shattered: "bad",
};

function standing(it) {
  const span = it.level_ceil - it.level_floor;
  const figure = (value, label) => h("div", h("b", value), note(label));
  return h(
    "section.card.standing",
    { "aria-label": "Rank" },
    h(".level", h("span", "Level"), h("b", it.level)),
    h(
      ".stack",
      h(".row", h("h2", it.rank), it.next_rank && note(`Next rank: ${it.next_rank}`)),
      meter("XP in this level", span ? it.xp - it.level_floor : 1, span || 1, "progress"),
      note(
        h("b", `${number(it.xp)} XP`),
        span ? ` · ${number(it.xp_to_next)} to level ${it.level + 1}` : " · the highest level",
      ),
    ),
    h(
      ".figures",
      figure(it.streak, "streak"),
      figure(it.best_streak, "best"),
      figure(`${it.unlocked_count}/${it.total_count}`, "achievements"),
    ),
  );
}

function questCard(moment, it) {
  return h(
    "li.quest",
    { "data-key": it.id },
    said(it.title, 200),
    meter("Decay", it.decay, 1, DRIFTS[it.state]),
    note(
      `${percent(it.decay)} decayed`,
      it.due && ` · due ${relative(it.due, moment.time)}`,
      it.game_due && ` · due ${it.game_due} in the game`,
    ),
  );
}

function quests(moment, open, past) {
  const lanes = Object.entries(DRIFTS).map(([state, tone]) => {
    const own = open.items.filter((it) => it.state === state).sort((a, b) => b.decay - a.decay);
    return h(
      "section.lane",
      { class: `tone-${tone}${own.length ? "" : " vacant"}`, "aria-label": state },
      h("h3.label", h("i.dot"), state),
      h(
        "ul.stack",
        own.map((it) => questCard(moment, it)),
      ),
    );
  });
  return card(
    "Quests by drift",
    null,
    open.items.length || open.next
      ? h(".lanes", lanes)
      : [
          note("No quest is open. A quest is a promise, and it drifts until it is kept."),
          command('dreamledger quest open "Write the release notes" --due friday'),
        ],
    older(open),
    (past.items.length > 0 || past.next) &&
      h(
        "details",
        { "data-key": "past" },
        h("summary", "Completed and abandoned"),
        h(
          "ul.rows",
          past.items.map((it) =>
            h(
              "li.finding",
              moment.eventLink(positionOf(it.id)),
              said(it.title, 200),
              chip(it.state, it.state === "completed" ? "good" : "plain"),
            ),
          ),
        ),
        older(past),
      ),
  );
}

function rewards(moment, list) {
  return card(
    "Rewards",
    null,
    list.items.length
      ? h(
          "ul.rewards",
          list.items.map(({ position, card: it }) =>
            h(
              "li.reward",
              { "data-key": position },
              h("span.label", it.title),
              h("b", `+${number(it.xp)} XP`),
              said(it.quest, 160),
              h(
                ".row",
                it.unlocked.map((name) => chip(name, "progress")),
              ),
              note(`Level ${it.level} ${it.rank} · `, moment.jump(position)),
            ),
          ),
        )
      : note("Complete a quest, and its reward card is kept here."),
    older(list),
  );
}

function achievements(profile) {
  return card(
    "Achievements",
    note(`${profile.unlocked_count} of ${profile.total_count}`),
    h(
      "ul.achievements",
      profile.achievements.map((it) =>
        h(
          "li",
          { class: it.unlocked && "unlocked" },
          h(
            "span.medal",
            { role: "img", "aria-label": it.unlocked ? "Unlocked" : "Locked" },
            icon(it.unlocked ? "progress" : "lock"),
          ),
          h(
            "div",
            h(".row", h("b", it.name), it.xp > 0 && note(`${it.xp} XP`)),
            note(prose(it.unlocked ? it.what : it.how)),
            !it.unlocked &&
              it.target > 1 &&
              meter(`${it.progress} of ${it.target}`, it.progress, it.target, "progress"),
          ),
        ),
      ),
    ),
  );
}

export async function progress(moment) {
  const [profile, open, past, earned, told] = await Promise.all([
    moment.read("progress.profile"),
    moment.list(
      "open",
      null,
      async (before) => {
        const page = await moment.read("ledger.browse", {
          list: "open_quests",
          before,
          time: moment.time,
        });
        return { items: page.quests, next: page.next };
      },
      30,
    ),
    moment.browse("past_quests", "quests", { limit: 10, fill: 0 }),
    moment.browse("rewards", "rewards", { limit: 4 }),
    sagas(moment),
  ]);
  return [
    standing(profile),
    quests(moment, open, past),
    rewards(moment, earned),
    told,
    achievements(profile),
  ];
}
