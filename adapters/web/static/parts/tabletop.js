// The table as both pages draw it. What each may see is the daemon's decision.

import { h, svg } from "../core/dom.js";
import { joined, plain, plural, positionOf, spaced } from "../core/words.js";
import { icon } from "./icons.js";
import { card, chip, meter, note, said, select } from "./widgets.js";

const MOST_PIPS = 12;
const MOST_FACES = 12;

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

const signed = (value) => (value > 0 ? `+${value}` : value);
const RULINGS = {
  damage: (it) => `${it.target} takes ${it.amount ?? "the rolled"} ${it.type} damage`,
  heal: (it) =>
    `${it.target} ${it.revive ? "comes back to life with" : "regains"} ${it.amount ?? "the rolled"} HP`,
  temp_hp: (it) => `${it.target} gains ${it.amount ?? "the rolled"} temporary HP`,
  condition: (it) => `${it.target} is ${it.remove ? "no longer " : ""}${it.name}`,
  effect: (it) =>
    joined(
      `${it.target} ${it.remove ? "loses" : "gains"} ${it.name}`,
      it.ac && `AC ${signed(it.ac)}`,
      it.max_hp && `maximum HP ${signed(it.max_hp)}`,
      it.bonus && `${it.bonus} to rolls`,
      it.resistances && `resists ${plain(it.resistances)}`,
    ),
  inspire: (it) => `${it.target} gains Heroic Inspiration`,
  item: ({ target, item, change = 1, giver }) =>
    `${target} ${change < 0 ? "loses" : "gains"} ${Math.abs(change)} ${item}${giver ? ` from ${giver}` : ""}`,
  restore: (it) => `${it.who} gets back ${it.amount ?? 1} × ${it.resource}`,
  level_up: (it) => `${it.who} gains a level`,
  attack: (it) =>
    `${it.who} attacks ${it.target} for ${[it.damage ?? it.attack, it.extra].filter(Boolean).join(" plus ")}`,
  check: (it) => `${it.who} makes a ${spaced(it.skill ?? it.ability)} check`,
  save: (it) => `${it.who} makes a ${it.ability} save`,
  area: (it) => `Everyone in ${it.zone} makes a ${it.ability} save`,
  correct: (it) => `Event #${positionOf(it.id)} is taken back`,
  rule: (it) => (it.retry ? "A check may be tried again" : "A ruling in words"),
};

export function rulingInWords({ op, arguments: it }) {
  const name = op.replace("table.", "");
  const given = Object.fromEntries(Object.entries(it).filter(([, value]) => value !== null));
  return joined(
    RULINGS[name]?.(given) ?? spaced(name),
    it.duration && `for ${it.duration}`,
    it.dc && `DC ${it.dc}`,
    it.success_effects && `on a success: ${plain(it.success_effects)}`,
    it.failure_effects && `on a failure: ${plain(it.failure_effects)}`,
  );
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

/** A roll is called verified only if an audit has recomputed every roll of its session. */
function verification(roll, audit, openSession) {
  const mark = (words, tone, picture, title) =>
    h("span.chip", { class: `tone-${tone}`, title }, picture && icon(picture), words);
  const wrong = audit?.problems.find((it) => it.position === roll.position);
  if (wrong) return mark("wrong", "bad", "warning", wrong.message);
  if (roll.data.counter === null)
    return mark("attested", "plain", null, "Physical dice, on the player's word");
  const tally = audit?.sessions.find((it) => it.session === roll.session);
  if (tally?.verified && !tally.unverified)
    return mark("verified", "good", "check", "Recomputed from the revealed key");
  return roll.session === openSession
    ? mark(
        "sealed",
        "plain",
        "lock",
        "It can be checked when the session closes and its key is revealed",
      )
    : mark("unchecked", "plain", null, "No audit has recomputed it");
}

/** Damage and healing dice name nobody, so they take the names of the roll that called for them. */
function named(roll, rolls) {
  const cause = !roll.data.who && rolls.find((it) => roll.causes.includes(it.position))?.data;
  if (!cause) return roll.data;
  return { ...roll.data, who: cause.purpose === "attack" && cause.who, target: cause.target ?? cause.who };
}

export function rollLog(
  rolls,
  audit,
  openSession,
  link = (position) => h("span.ref", `#${position}`),
) {
  if (!rolls.length) return note("No dice have been rolled yet.");
  return h(
    "ul.rows",
    rolls.map((roll) => {
      const { who, purpose, target, dice, faces, total, dc, success, critical } = named(roll, rolls);
      const what = [who, purpose !== "free" && purpose, target && target !== who && `→ ${target}`]
        .filter(Boolean)
        .join(" ");
      const shown =
        faces.length > MOST_FACES ? plural(faces.length, "die", "dice") : faces.join(" ");
      const [won, lost] = purpose === "attack" ? ["hit", "miss"] : ["success", "failure"];
      return h(
        "li.roll",
        { "data-key": roll.id },
        h(
          "b.total",
          { class: `tone-${success ? "good" : success === false ? "bad" : "plain"}` },
          total,
        ),
        h(
          "div",
          said(joined(what, roll.text.reason) || "A roll", 160),
          note(
            link(roll.position),
            ` ${dice} [${shown}]`,
            dc ? ` against ${dc}` : "",
            typeof success === "boolean" &&
              `, ${critical ? "critical " : ""}${success ? won : lost}`,
            roll.audience === "dm" && ", hidden",
          ),
        ),
        verification(roll, audit, openSession),
      );
    }),
  );
}
