// What differs in the state, in words. Things and fields that are not named here are bookkeeping.

import { h } from "../core/dom.js";
import { clipped, moment, plain, spaced } from "../core/words.js";
import { chip, said } from "./widgets.js";

/** For each kind: its name, the fields that describe a new one, and the others that may change. */
const KINDS = {
  memory: ["memory", "layer status", "pinned proposed recalls"],
  project: ["project", "", ""],
  dream: ["dream", "time changes", "undone"],
  change: ["dreamt change", "kind reason before after", "undone"],
  campaign: ["campaign", "", "sessions seated edition"],
  creature: [
    "creature",
    "hp max_hp ac",
    "temp_hp life conditions concentration exhaustion spent items zone hidden classes xp spells",
  ],
  roll: ["roll", "who purpose dice total success", ""],
  fight: ["fight", "", "round turn"],
  fact: ["fact", "visibility", "stance"],
  front: ["clock", "filled segments", "known"],
  ruling: ["ruling", "op accepted", ""],
  quest: ["quest", "due", "completed abandoned"],
  profile: ["profile", "xp level rank", "streak"],
  achievement: ["achievement", "unlocked", ""],
  saga: ["saga", "agent success", ""],
  animus: ["Animus", "resistance magnetism", ""],
  tree: ["tree", "dream_time", "budget"],
  node: ["branch", "", "parent pinned deleted"],
  note: ["note", "status", "parent pinned"],
};
const BOOKKEEPING = ["session", "dice key", "declaration", "attempt", "world", "summary", "build"];
const INSTANT = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;

export const kindInWords = (kind) => KINDS[kind]?.[0] ?? kind;

function shown(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value?.constructor === Object) return shown(Object.entries(value).map((it) => it.join(" ")));
  return INSTANT.test(value) ? moment(value) : clipped(plain(value), 240);
}

/** A kind that is not ours, such as a plugin's, shows all its fields. */
function fieldsOf({ kind, before, after }) {
  const [, described, others] = KINDS[kind] ?? [];
  const names = KINDS[kind] ? `${described} ${before ? others : ""}`.split(" ") : Object.keys(after);
  return names.filter((name) => name in after && (before || after[name] !== null));
}

export const isTelling = (it) =>
  !BOOKKEEPING.includes(it.kind) && (!it.before || fieldsOf(it).length > 0);

/** `name` is how the thing is shown: its id, or a link. */
export function change(it, name = it.id) {
  const { kind, before, after, text } = it;
  const field = (each) =>
    h(
      "li",
      h("span.note", spaced(each)),
      before && [h("del", shown(before[each])), "→"],
      h("ins", shown(after[each])),
    );
  const isDreamt = kind === "change" && !before;
  const moved = after.before && after.after ? `, from ${after.before} to ${after.after}` : "";
  return h(
    "li.change",
    h(
      ".row",
      isDreamt
        ? chip(after.kind, "dream")
        : chip(`${before ? "changed" : "new"} ${kindInWords(kind)}`, before ? "warn" : "good"),
      h("code", name),
    ),
    text && said(text, 300),
    isDreamt ? h("p.note", `Why: ${after.reason}${moved}`) : h("ul.fields", fieldsOf(it).map(field)),
  );
}
