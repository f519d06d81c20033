// What a ruling would do, as a sentence.

import { joined, plain, positionOf, spaced } from "../core/words.js";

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
