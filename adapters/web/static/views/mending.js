// Changing memories: one that is open, and the queue of those that wait for the owner.

import { h } from "../core/dom.js";
import { joined, moment as when, positionOf } from "../core/words.js";
import { ask, card, chip, note, older, said } from "../parts/widgets.js";

const LAYERS = ["episodic", "consolidated", "semantic", "directive", "reference"];
const RIVALS_SHOWN = 8;

export async function memoryAt(moment, position) {
  if (position > moment.at) return null;
  const { memories } = await moment.read("ledger.browse", {
    list: "memories",
    before: position + 1,
    limit: 1,
  });
  return memories.find((it) => positionOf(it.id) === position) ?? null;
}

async function correct({ app }, it) {
  const field = h("textarea", { name: "text", rows: 6, required: true, "aria-label": "Its words" });
  field.value = it.text;
  const given = await ask("Correct it", [field, note("The old words stay in its history.")], "Save");
  const show = ({ id }) => ({ memory: positionOf(id) });
  if (given) await app.act("memory.correct", { id: it.id, ...given }, "It is corrected.", show);
}

async function move({ app }, it) {
  const layers = LAYERS.map((name) => h("option", { selected: name === it.layer }, name));
  const given = await ask(
    "Move it",
    [
      h("label.stack", "Layer", h("select", { name: "layer" }, layers)),
      h(
        "label.stack",
        "Project",
        h("input", { name: "project", value: it.project ?? "", placeholder: "Every project" }),
      ),
    ],
    "Move",
  );
  if (!given) return;
  const project = given.project.trim() || null;
  const home = project === it.project ? {} : { project, everywhere: !project };
  await app.act("memory.move", { id: it.id, layer: given.layer, ...home }, "It is moved.");
}

async function erase({ app }, it) {
  const warning = "Its words, and all that was drawn from them, go for good. This cannot be undone.";
  const body = [h("blockquote", said(it.text)), h("p", warning)];
  if (await ask("Erase it?", body, "Erase for good")) {
    await app.act("ledger.erase", { id: it.id }, "It is erased.");
  }
}

export function deeds(moment, it) {
  if (it.text === null) return null;
  const deed = (label, verb, done) => moment.action(label, `memory.${verb}`, { id: it.id }, done);
  const asking = (label, work) => h("button", { onclick: () => work(moment, it) }, label);
  const holds = ["active", "disputed"].includes(it.status);
  return h(
    ".row",
    { role: "group", "aria-label": "Change it" },
    holds && [
      asking("Correct", correct),
      it.pinned ? deed("Unpin", "unpin", "It is unpinned.") : deed("Pin", "pin", "It is pinned."),
      asking("Move", move),
      deed("Archive", "archive", "It is archived. Restore brings it back."),
    ],
    !holds && deed("Restore", "restore", "It is restored."),
    it.status === "superseded" && deed("Dispute again", "reopen", "The two are in dispute again."),
    asking("Erase", erase),
  );
}

const withItsQuote = (moment, it) =>
  h(
    ".stack",
    said(it.text, 400),
    it.quote && it.quote !== it.text && note("You said: ", h("q", said(it.quote, 400))),
    it.later.map((words) => note("You said later: ", h("q", said(words, 200)))),
    note(moment.memoryLink(positionOf(it.id)), " ", joined(when(it.time), it.project)),
  );

function dispute(moment, sides) {
  const side = (it) =>
    h(
      ".side",
      withItsQuote(moment, it),
      moment.action("Keep this", "memory.resolve", { id: it.id }, "The dispute is settled.", {
        then: () => ({ lost: positionOf(sides.find((other) => other !== it).id) }),
      }),
    );
  return [h("div", chip("dispute", "bad")), sides.map(side)];
}

function proposal(moment, it) {
  const [label, yes, no] = it.proposed
    ? ["proposed rule", "It is a directive now.", "The rule is turned down."]
    : ["for all your projects?", "It holds everywhere now.", "It stays in its project."];
  return [
    h("div", chip(label, "warn")),
    withItsQuote(moment, it),
    h(
      ".row",
      moment.action("Approve", "memory.approve", { id: it.id }, yes, { class: "primary" }),
      moment.action("Reject", "memory.reject", { id: it.id }, no),
    ),
  ];
}

export const takeBack = (moment, loser) =>
  moment.action("Take it back", "memory.reopen", { id: loser.id }, "They are in dispute again.");

export async function unsettled(moment) {
  const list = await moment.browse("unsettled", "memories", { limit: 10 });
  const lost = Number(moment.place.lost) > 0 && (await memoryAt(moment, Number(moment.place.lost)));
  const seen = new Set();
  const rows = await Promise.all(
    list.items.map(async (it) => {
      if (seen.has(it.id)) return null;
      it.disputed_with.forEach((id) => seen.add(id));
      const rivals = await Promise.all(
        it.disputed_with.slice(0, RIVALS_SHOWN).map((id) => memoryAt(moment, positionOf(id))),
      );
      const sides = [it, ...rivals].filter(Boolean);
      return h(
        "li.stack",
        { "data-key": it.id },
        sides.length > 1 ? dispute(moment, sides) : proposal(moment, it),
      );
    }),
  );
  return card(
    "To review",
    null,
    list.items.length
      ? h("ul.rows", rows)
      : !list.next && note("No dispute or proposed rule is waiting."),
    older(list, "Look further back"),
    lost?.status === "superseded" &&
      h(".row", note("You set aside ", h("q", said(lost.text, 120))), takeBack(moment, lost)),
  );
}
