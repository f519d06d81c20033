// Agents' sessions: a list to pick from, one to read, and two to compare.

import { h } from "../core/dom.js";
import { clipped, joined, moment as when, plural, span } from "../core/words.js";
import { diffOf, transcript } from "../parts/transcript.js";
import { card, chip, empty, note, older, said, search, toast } from "../parts/widgets.js";

const [SESSIONS_A_PAGE, STEPS_A_PAGE] = [30, 500];

const titleOf = (it) => it.title ?? it.id;
const folderOf = (it) => it.project?.split(/[/\\]/).findLast(Boolean);

function tally(it) {
  return joined(
    span((new Date(it.ended) - new Date(it.started)) / 1000),
    plural(it.prompts, "prompt"),
    it.tool_calls && plural(it.tool_calls, "tool call"),
    it.subagent_calls && plural(it.subagent_calls, "subagent call"),
    it.files && `${plural(it.files, "file")} changed`,
    it.tokens && plural(it.tokens, "token"),
  );
}

function row({ app, place }, it, chosen) {
  const pick = place.comparing
    ? { session: chosen, other: it.id, comparing: null }
    : { session: it.id, other: null, step: null };
  return h(
    "li",
    { "data-key": it.id },
    h(
      "button.item.memory",
      {
        "aria-current": [chosen, place.other].includes(it.id) && "true",
        onclick: () => app.open("sessions", { ...place, ...pick }),
      },
      said(titleOf(it), 200),
      h(
        "span.row",
        h("span.note", joined(folderOf(it), when(it.ended), plural(it.prompts, "prompt"))),
        it.errors > 0 && chip(`${it.errors} failed`, "bad"),
      ),
    ),
  );
}

async function download(moment, session, form) {
  try {
    const given = { id: session.id, form, at: moment.at };
    const { result } = await moment.app.api.call("page/export", given);
    const href = URL.createObjectURL(new Blob([result], { type: "application/octet-stream" }));
    h("a", { href, download: `session-${session.short}.${form}` }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    toast(error.message, "bad");
  }
}

function findingsCard({ app }, audit) {
  if (audit.error) return h("p.bad", audit.error.message);
  const problems = audit.result?.problems;
  if (!problems?.length) {
    return note(problems ? "The audit found nothing that the record contradicts." : "Auditing…");
  }
  return h(
    "ul.rows",
    { "aria-label": "Findings" },
    problems.map((it) =>
      h(
        "li.finding",
        chip(it.kind, "bad"),
        said(it.message),
        h("button.link", { onclick: () => app.set({ step: it.position }) }, "Show it"),
      ),
    ),
  );
}

async function reading(moment, id) {
  const { app, place } = moment;
  let session;
  const list = await moment.list("steps", id, async (after) => {
    const page = await moment.read("page/transcript", { id, after, limit: STEPS_A_PAGE });
    session = page.session;
    return { items: page.steps, next: page.next };
  });
  if (place.step && list.next && !list.items.some((it) => it.position === place.step)) list.more();
  for (const it of list.items) if (it.name === "damaged" && !it.ok) moment.damage.add(it.text);
  const audit = moment.reader.soon(`audit ${id}`, "ledger.audit", { session: id, at: moment.at });
  const save = (form, label) => h("button", { onclick: () => download(moment, session, form) }, label);
  return [
    h(
      "section.card",
      { "aria-label": "Session" },
      h("h2", said(titleOf(session), 300)),
      note(joined(when(session.started), session.project), " · ", h("code", session.id)),
      h(".row", note(tally(session)), session.errors > 0 && chip(`${session.errors} failed`, "bad")),
      session.parent &&
        note(
          `A ${session.how ?? "fork"} of `,
          h("a", { href: app.linkTo("sessions", { session: session.parent }) }, session.parent),
        ),
      h(
        ".row",
        h("button", { onclick: () => app.set({ session: id, comparing: 1 }) }, "Compare with…"),
        save("html", "Export as a page"),
        save("jsonl", "Export as JSON Lines"),
      ),
      findingsCard(moment, audit),
    ),
    h(
      "section.card.transcript",
      { "aria-label": "Transcript", "data-key": id },
      transcript(moment, list.items, audit.result?.problems ?? []),
      older(list, "Read on"),
    ),
  ];
}

async function comparison(moment, a, b) {
  const [parting, ...both] = await Promise.all([
    moment.read("session.diff", { a, b }),
    ...[a, b].map((id) => moment.read("session.show", { id, limit: 1 })),
  ]);
  const side = ({ session }, step) =>
    h(
      "section.card",
      h(
        "a",
        { href: moment.app.linkTo("sessions", { session: session.id, step: step?.position }) },
        h("h3", clipped(titleOf(session), 120)),
      ),
      note(joined(tally(session), session.errors && `${session.errors} failed`)),
      !parting.same &&
        (step
          ? [h("div", chip(step.name ?? step.kind)), h("span.whole", said(step.text, 2000))]
          : note("It had ended by then.")),
    );
  return [
    card(
      "Comparison",
      h("button", { onclick: () => moment.app.set({ other: null }, true) }, "Stop comparing"),
      h(
        "p",
        parting.same
          ? `They are the same, in all ${plural(parting.shared, "step")}.`
          : parting.shared
            ? `They part after ${plural(parting.shared, "step")} in common.`
            : "They differ from the first step.",
      ),
      parting.diff && h(".step", diffOf(parting.diff)),
    ),
    h(".split.even", side(both[0], parting.a), side(both[1], parting.b)),
  ];
}

export async function sessions(moment) {
  const { app, place } = moment;
  const query = place.q?.trim() || null;
  const list = await moment.list("sessions", query, async (cursor) => {
    const limit = (cursor ?? 0) + SESSIONS_A_PAGE;
    const page = await moment.read("session.list", { search: query, limit });
    return { items: page.sessions.slice(cursor ?? 0), next: page.more ? limit : null };
  });
  if (!list.items.length && !query && !place.session) {
    return moment.live
      ? empty(
          "sessions",
          "No sessions yet",
          "Take in your past sessions of Claude Code and Codex. `install` then records new ones.",
          "dreamledger ingest",
        )
      : empty("sessions", "No session had begun by then", "Move the timeline to the right.");
  }
  const chosen = place.session ?? list.items[0]?.id;
  const shown = async () => {
    try {
      return await (place.other ? comparison(moment, chosen, place.other) : reading(moment, chosen));
    } catch (error) {
      if (error.code !== "not_found") throw error;
      return empty("sessions", "That session has no steps here", error.message);
    }
  };
  return h(
    ".split.browser",
    { class: place.session && !place.comparing && "open" },
    h(
      ".stack.picker",
      search("Search sessions", place.q, (q) => app.set({ q })),
      place.comparing &&
        h(
          ".row",
          h("b", "Pick the session to compare with."),
          h("button", { onclick: () => app.set({ comparing: null }) }, "Cancel"),
        ),
      h(
        "section.card.flush",
        { "aria-label": "Sessions" },
        h(
          "ul.items",
          list.items.map((it) => row(moment, it, chosen)),
        ),
        !list.items.length && empty("sessions", "No session matches", "Try fewer words."),
        older(list),
      ),
    ),
    h(
      ".stack",
      h("a.narrow", { href: app.linkTo("sessions", { q: place.q }) }, "‹ All sessions"),
      chosen && (await shown()),
    ),
  );
}
