// Each dream as a diff to review, with undo for one change or for all.

import { h } from "../core/dom.js";
import { moment as when, plural, positionOf } from "../core/words.js";
import { icon } from "../parts/icons.js";
import { chip, empty, note, older, said } from "../parts/widgets.js";
import { memoryAt, takeBack } from "./mending.js";

/** The sign of a change's first subject, and of the rest. */
const SIGNS = { supersede: "−+", merge: " −", dispute: "!!", archive: "−−", delete: "−−" };
const INTO = ["group", "build", "place", "move"];
const TONES = { "−": "bad", "+": "good", "!": "warn", "→": "accent", " ": "plain" };
const KIND_TONES = {
  dispute: "warn",
  merge: "memory",
  supersede: "table",
  archive: "plain",
  delete: "bad",
};
const SUBJECTS_SHOWN = 5;

function lines(moment, { kind, subjects, made }) {
  const signs = INTO.includes(kind)
    ? "→ "
    : made && kind === "merge"
      ? "−−"
      : (SIGNS[kind] ?? "  ");
  const line = (sign, it) =>
    h(
      "li",
      { class: `tone-${TONES[sign]}` },
      h("b", sign),
      said(it.text),
      moment.eventLink(positionOf(it.id)),
    );
  return h(
    "ul.lines",
    subjects.slice(0, SUBJECTS_SHOWN).map((it, n) => line(signs[Math.min(n, 1)], it)),
    subjects.length > SUBJECTS_SHOWN &&
      h("li.tone-plain", h("b"), note(`and ${subjects.length - SUBJECTS_SHOWN} more`)),
    made && line("+", made),
  );
}

async function changeCard(moment, it) {
  const sides = await Promise.all(
    it.kind === "dispute" ? it.subjects.map(({ id }) => memoryAt(moment, positionOf(id))) : [],
  );
  const loser = sides.find((side) => it.subjects.some(({ id }) => id === side?.replaced_by));
  const undo = loser
    ? h(".row", chip("settled since", "good"), takeBack(moment, loser))
    : moment.action([icon("undo"), "Undo"], "dream.undo", { id: it.id }, "The change is undone.");
  return h(
    "article.card.dreamt",
    { "data-key": it.id, "aria-label": it.kind, class: it.undone && "undone" },
    h(
      "header",
      h(
        ".row",
        chip(it.kind, KIND_TONES[it.kind] ?? "dream"),
        it.before && h("del", it.before),
        it.before && it.after && "→",
        it.after && h("ins", it.after),
      ),
      it.undone ? chip("undone") : undo,
    ),
    lines(moment, it),
    note(`Why: ${it.reason}`, it.model && ` · asked ${it.model}`),
  );
}

/** The dream that the address names, when it is older than the pages that are shown. */
async function unlisted({ reader, place, at }) {
  const position = positionOf(place.dream);
  if (!(position > 0 && position <= at)) return null;
  const { dreams: found } = await reader.read("dream.journal", { limit: 1, at: position });
  return found.find((it) => it.id === place.dream);
}

export async function dreams(moment) {
  const { app, place } = moment;
  const list = await moment.latest("dream.journal", "dreams");
  const dreamNow = moment.action(
    [icon("moon"), "Dream now"],
    "dream.run",
    { force: true },
    "The dream is over.",
    { then: ({ id }) => ({ dream: id }) },
  );
  if (!list.items.length) {
    return moment.live
      ? [
          empty(
            "dreams",
            "No dreams yet",
            "A dream merges repeats, flags contradictions and prunes what is stale. Every change can be undone.",
            "dreamledger dream",
          ),
          h(".older", dreamNow),
        ]
      : empty(
          "dreams",
          "Nothing had been dreamt by then",
          "The moons on the timeline mark the dreams.",
        );
  }
  const dream =
    list.items.find((it) => it.id === place.dream) ?? (await unlisted(moment)) ?? list.items[0];
  const [{ changes }, { trees }] = await Promise.all([
    moment.read("dream.show", { id: dream.id }),
    list.items.some((it) => it.subject !== "memory") ? moment.read("tree.list") : { trees: [] },
  ]);
  const subject = (it) =>
    it.subject === "memory"
      ? "Memory"
      : (trees.find((tree) => tree.id === it.subject)?.name ?? "A tree");
  const tally = (it) =>
    [plural(it.changes, "change"), it.undone && `${it.undone} undone`, !it.finished && "unfinished"]
      .filter(Boolean)
      .join(" · ");
  return h(
    ".split.list-first",
    h(
      ".stack",
      h(
        "section.card.flush",
        { "aria-label": "Dreams" },
        h(
          "ul.items",
          list.items.map((it) =>
            h(
              "li",
              { "data-key": it.id },
              h(
                "button.item.memory",
                {
                  "aria-current": it.id === dream.id && "true",
                  onclick: () => app.set({ dream: it.id }, true),
                },
                h("b", said(subject(it))),
                h("span.note", `${when(it.time)} · ${tally(it)}`),
              ),
            ),
          ),
        ),
        older(list),
      ),
      h("div", dreamNow),
    ),
    h(
      ".stack",
      h(
        "header.heading",
        h("h2", `Dream of ${when(dream.time)}`),
        moment.jump(positionOf(dream.id)),
        dream.energy > 0 && note(`${dream.energy} energy`),
        h("span.gap"),
        changes.some((it) => !it.undone) &&
          moment.action(
            [icon("undo"), "Undo the whole dream"],
            "dream.undo",
            { id: dream.id },
            "The dream is undone.",
          ),
      ),
      changes.length
        ? await moment.some(`changes ${dream.id}`, changes, (it) => changeCard(moment, it))
        : empty(
            "dreams",
            "A quiet dream",
            dream.energy ? "It wrote summaries, and moved nothing." : "It had changed nothing.",
          ),
    ),
  );
}
