// The dice that have fallen, and how far each has been checked.

import { h } from "../core/dom.js";
import { joined, plural } from "../core/words.js";
import { icon } from "./icons.js";
import { note, said } from "./widgets.js";

const MOST_FACES = 12;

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
