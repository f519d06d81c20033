// The table as both pages draw it. What each may see is the daemon's decision.

import { h, svg } from "../core/dom.js";
import { spaced } from "../core/words.js";
import { card, chip, meter, note, said, select } from "./widgets.js";

const MOST_PIPS = 12;

function gameTime(seconds) {
  const clock = new Date((seconds % 86_400) * 1000).toISOString().slice(11, 16);
  return `Day ${Math.floor(seconds / 86_400) + 1}, ${clock}`;
}

let following = null;

/** The one that is named, or else the one that was last shown, though it may since have closed. */
export function campaignToShow(campaigns, named) {
  const found = [named, following].map((name) => campaigns.find((it) => it.name === name));
  const campaign = found.find(Boolean) ?? campaigns.find((it) => it.session) ?? campaigns[0];
  following = campaign?.name ?? following;
  return campaign;
}

export function tableHeading(state, campaigns, choose, ...more) {
  const names = campaigns.map(({ name }) => [name, name]);
  return h(
    "header.heading",
    h("h2", state.campaign),
    state.session ? chip("in session", "good") : chip("closed"),
    note(gameTime(state.time)),
    h("span.gap"),
    names.length > 1 && select("Campaign", names, state.campaign, choose),
    more,
  );
}

export function healthTone({ hp, max_hp: most }) {
  return hp > most / 2 ? "good" : hp > most / 4 ? "warn" : "bad";
}

function pool(name, { left, max }, tone = "accent") {
  const pips = Array.from({ length: Math.min(max, MOST_PIPS) }, (_, n) =>
    h("i", { class: n < left && "full" }),
  );
  return h(
    "li",
    { class: `tone-${tone}` },
    h("span", name),
    max > MOST_PIPS
      ? h("b", `${left}/${max}`)
      : h("span.pips", { role: "img", "aria-label": `${left} of ${max}` }, pips),
  );
}

function pools({ slots, pact_slots: pact, uses, hit_dice: dice, life, death_saves: saves }) {
  return h(
    "ul.pools",
    life === "dying" && [
      pool("Death saves made", { left: saves.successes, max: 3 }, "good"),
      pool("Death saves failed", { left: saves.failures, max: 3 }, "bad"),
    ],
    Object.entries(slots).map(([level, it]) => pool(`Level ${level} slots`, it)),
    pact && pool(`Pact slots, level ${pact.level}`, pact),
    Object.entries(uses).map(([name, it]) => pool(name, it, "progress")),
    Object.entries(dice).map(([die, it]) => pool(`Hit Dice ${die}`, it, "plain")),
  );
}

function marks(it, owed) {
  const effects = it.effects
    .map(({ name }) => name)
    .filter((name) => name !== it.concentration && !it.conditions.includes(name));
  return h(
    ".row.marks-of",
    it.life !== "up" && chip(it.life, "bad"),
    it.conditions.map((name) =>
      chip(name === "exhaustion" ? `${name} ${it.exhaustion}` : name, "warn"),
    ),
    it.concentration && chip(`concentrating: ${it.concentration}`, "accent"),
    [...new Set(effects)].map((name) => chip(name, "accent")),
    it.inspiration && chip("inspired", "progress"),
    it.hidden && chip("hidden from the player"),
    !it.present && chip("elsewhere"),
    owed
      .filter(({ who }) => who === it.name)
      .map(({ kind, dc, dice }) =>
        chip(`owes ${spaced(kind)}${dc ? `, DC ${dc}` : ""}${dice ? `, ${dice}` : ""}`, "bad"),
      ),
  );
}

export function creatureCard(it, { fight, owed }) {
  const classes = Object.entries(it.classes)
    .map(([name, level]) => `${name} ${level}`)
    .join(" / ");
  const items = Object.entries(it.items).map(([name, count]) =>
    count === 1 ? name : `${count} ${name}`,
  );
  return h(
    "article.card.creature",
    {
      "data-key": it.name,
      "aria-label": it.name,
      class: it.life === "dead" ? "dead" : fight?.turn === it.name && "acting",
    },
    h(
      "header",
      h("h3", it.name),
      note([classes || it.kind, `AC ${it.ac}`, it.zone].filter(Boolean).join(" · ")),
    ),
    it.hp === null
      ? h("p.hp", chip(it.health, it.health === "unhurt" ? "good" : "warn"))
      : [
          h(
            "p.hp",
            h("b", it.hp),
            `/${it.max_hp} HP`,
            it.temp_hp > 0 && chip(`+${it.temp_hp} temporary`, "memory"),
          ),
          meter(`${it.name}'s hit points`, it.hp, it.max_hp, healthTone(it)),
        ],
    marks(it, owed),
    pools(it),
    items.length > 0 && note(items.join(", ")),
  );
}

export function initiative({ fight }) {
  if (!fight) return null;
  const order = Object.entries(fight.order).sort((a, b) => b[1] - a[1]);
  return card(
    "Initiative",
    chip(`Round ${fight.round}`, "table"),
    h(
      "ol.order",
      order.map(([name, total]) =>
        h("li", { "aria-current": name === fight.turn && "true" }, h("b", total), h("span", name)),
      ),
    ),
  );
}

function dial(filled, segments) {
  const point = (turn) =>
    `${Math.sin(turn * 2 * Math.PI) * 20} ${-Math.cos(turn * 2 * Math.PI) * 20}`;
  const count = Math.max(Math.min(segments, 24), 2);
  return svg(
    "svg.dial",
    { viewBox: "-21 -21 42 42", "aria-hidden": "true" },
    Array.from({ length: count }, (_, n) =>
      svg("path", {
        class: (n + 1) / count <= filled / segments && "full",
        d: `M0 0L${point(n / count)}A20 20 0 0 1 ${point((n + 1) / count)}Z`,
      }),
    ),
  );
}

export function clocks(fronts) {
  return (
    fronts.length > 0 &&
    card(
      "Clocks",
      null,
      h(
        "ul.rows",
        fronts.map((it) =>
          h(
            "li.clock",
            dial(it.filled, it.segments),
            h(
              "div",
              h(
                ".row",
                h("b", said(it.name)),
                note(`${it.filled}/${it.segments}`),
                !it.known && chip("secret"),
              ),
              it.consequence && note(said(it.consequence, 200)),
            ),
          ),
        ),
      ),
    )
  );
}
