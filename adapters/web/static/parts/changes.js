// What differs in the state, thing by thing and field by field.

import { h } from "../core/dom.js";
import { clipped, moment, plain, spaced } from "../core/words.js";
import { chip, said } from "./widgets.js";

const HEADLINES = [
  "hp",
  "max_hp",
  "layer",
  "status",
  "due",
  "dice",
  "total",
  "xp",
  "level",
  "agent",
];
const INSTANT = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;

const shown = (value) => (INSTANT.test(value) ? moment(value) : clipped(plain(value), 240));

/** `name` is how the thing is shown: its id, or a link. */
export function change({ kind, id, before, after, text }, name = id) {
  const fields = before
    ? Object.keys(after).map((field) =>
        h(
          "li",
          h("span.note", spaced(field)),
          h("del", shown(before[field])),
          "→",
          h("ins", shown(after[field])),
        ),
      )
    : HEADLINES.filter((field) => (after[field] ?? null) !== null).map((field) =>
        h("li", h("span.note", spaced(field)), h("ins", shown(after[field]))),
      );
  return h(
    "li.change",
    h(
      ".row",
      chip(`${before ? "changed" : "new"} ${kind}`, before ? "warn" : "good"),
      h("code", name),
    ),
    text && said(text, 300),
    h("ul.fields", fields),
  );
}
