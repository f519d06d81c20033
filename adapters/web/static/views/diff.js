// What changed between the two pins. It reads all that lies between, once, and not on a scrub.

import { h } from "../core/dom.js";
import { number, positionOf } from "../core/words.js";
import { change, isTelling, kindInWords } from "../parts/changes.js";
import { card, empty, note } from "../parts/widgets.js";

const OF_EACH_KIND = 200;
const FIRST = ["creature", "profile", "memory", "quest", "achievement"];

export async function diff(moment) {
  const { app, place, head } = moment;
  if (!place.a || !place.b) {
    return empty(
      "pin",
      "Pin two positions",
      "Press Pin, move along the timeline, and press it again.",
    );
  }
  const [start, end] = [place.a, place.b].map((at) => Math.min(at, head)).sort((a, b) => a - b);
  const { result, error } = moment.reader.soon(`diff ${start} ${end}`, "ledger.diff", {
    start,
    end,
    limit: OF_EACH_KIND,
  });
  const heading = h(
    "header.heading",
    h("h2", `From #${number(start)} to #${number(end)}`),
    h("span.gap"),
    h("button", { onclick: () => app.open("events", { a: null, b: null }) }, "Clear the pins"),
  );
  if (!result) return [heading, error ? h("p.bad", error.message) : note("Comparing…")];
  const rank = (kind) => (FIRST.includes(kind) ? FIRST.indexOf(kind) : FIRST.length);
  const telling = Map.groupBy(result.changes.filter(isTelling), (it) => it.kind);
  const kinds = Object.entries(result.counts)
    .filter(([kind]) => telling.has(kind))
    .sort((a, b) => rank(a[0]) - rank(b[0]));
  const cards = await Promise.all(
    kinds.map(async ([kind, count]) =>
      card(
        kindInWords(kind),
        note(
          count > OF_EACH_KIND
            ? `from the first ${OF_EACH_KIND} of ${number(count)}`
            : number(telling.get(kind).length),
        ),
        h(
          "ul.rows",
          await moment.some(
            `diff ${kind}`,
            telling.get(kind),
            (it) =>
              change(
                it,
                /^\d+-[0-9a-f]+$/.test(it.id) ? moment.eventLink(positionOf(it.id)) : it.id,
              ),
            6,
          ),
        ),
      ),
    ),
  );
  return [
    heading,
    cards.length
      ? h(".columns", cards)
      : empty("diff", "Nothing changed", "The state is the same at both pins."),
  ];
}
