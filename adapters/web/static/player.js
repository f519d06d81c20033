// The player's page. It holds the player's token alone, so the daemon sends it no secret.

import { h, show } from "./core/dom.js";
import { Reader, latest } from "./core/reader.js";
import { signIn, signOut } from "./core/signin.js";
import { forTab } from "./core/stored.js";
import { spaced } from "./core/words.js";
import { Badge } from "./parts/badge.js";
import { clocks, creatureCard, initiative, rollLog, tableHeading } from "./parts/tabletop.js";
import { card, chip, empty, note, older, said, themeButton, toast } from "./parts/widgets.js";

const ROLLS = 12;
const PASSAGES = 5;
const part = (id) => document.getElementById(id);

forTab.set("owner", null); // In case this tab was the owner's before.
part("theme").append(themeButton());
const api = await signIn("player");
const redraw = latest(draw);
const reader = new Reader(api, redraw);
const badge = new Badge(part("badge"), api);
let chosen = null;

function choose(name) {
  chosen = name;
  redraw();
}

function rulings({ campaign, rulings: waiting }) {
  const answer = (id, reject) => () =>
    api
      .call("table.answer", { id, reject, campaign })
      .then(redraw, (error) => toast(error.message, "bad"));
  return (
    waiting.length > 0 &&
    card(
      "Rulings for you to answer",
      null,
      h(
        "ul.rows",
        waiting.map((it) =>
          h(
            "li.stack",
            { "data-key": it.id },
            h("b", spaced(it.op.replace("table.", ""))),
            note(
              Object.entries(it.arguments)
                .map(([name, value]) => `${spaced(name)} ${value}`)
                .join(" · "),
            ),
            it.reason && said(it.reason),
            h(
              ".row",
              h("button.primary", { onclick: answer(it.id, false) }, "Accept"),
              h("button", { onclick: answer(it.id, true) }, "Reject"),
            ),
          ),
        ),
      ),
    )
  );
}

function story(told) {
  return (
    told?.events.length > 0 &&
    card(
      "The story",
      null,
      h(
        "ul.rows.story",
        told.events
          .toReversed()
          .map((event) => h("li", { "data-key": event.id }, said(event.text.text, 4000))),
      ),
    )
  );
}

function known(facts) {
  return card(
    "What you know",
    null,
    facts.length
      ? h(
          "ul.rows",
          facts
            .toReversed()
            .map((fact) =>
              h(
                "li",
                said(fact.text),
                " ",
                fact.visibility !== "known" && chip(fact.visibility, "warn"),
              ),
            ),
        )
      : note("What the story establishes will be kept here."),
  );
}

async function tabletop() {
  const {
    position: at,
    result: { campaigns },
  } = await api.call("ledger.browse", { list: "campaigns" });
  const campaign =
    campaigns.find((it) => it.name === chosen) ??
    campaigns.find((it) => it.session) ??
    campaigns[0];
  if (!campaign) {
    return empty(
      "table",
      "No table is open yet",
      "Leave this page open. It fills in when play begins.",
    );
  }
  const given = { campaign: campaign.name, at };
  const [state, canon, rolls] = await Promise.all([
    reader.read("table.state", given),
    reader.read("canon.list", given),
    reader.list("rolls", campaign.name, async (before) => {
      const page = await reader.read("ledger.browse", {
        list: "rolls",
        limit: ROLLS,
        before,
        ...given,
      });
      return { items: page.rolls, next: page.next };
    }),
  ]);
  // Rolls can be checked once their session has closed and revealed its key.
  const session = rolls.items.find((roll) => roll.session !== state.session)?.session;
  const audit = session && reader.soon(`audit ${session}`, "ledger.audit", { session }).result;
  const told =
    state.session &&
    (await reader.read("ledger.log", {
      type: "memory.observed",
      session: state.session,
      limit: PASSAGES,
      within: 2000,
      at,
    }));
  return [
    tableHeading(state, campaigns, choose),
    h(
      ".split.tabletop",
      h(
        ".stack",
        rulings(state),
        h(
          ".creatures",
          Object.values(state.creatures).map((it) => creatureCard(it, state)),
        ),
        story(told),
        known(canon.facts),
      ),
      h(
        ".stack",
        initiative(state),
        clocks(campaign.clocks),
        card("Rolls", null, rollLog(rolls.items, audit, state.session), older(rolls)),
      ),
    ),
  ];
}

async function draw() {
  const body = await tabletop().catch((error) =>
    empty("warning", "This cannot be shown", error.message),
  );
  show(part("view"), h(".view", body));
}

const connection = (words, tone) => show(part("connection"), chip(words, tone));

redraw().then(badge.verify);
api.follow({
  onEvents(events) {
    const has = (type) => events.some((event) => event.type === type);
    if (has("ledger.erased")) reader.forget();
    if (has("table.closed")) badge.verify();
    redraw();
  },
  onConnected() {
    connection("Live", "good");
    reader.forget();
    redraw();
  },
  onLost(error) {
    if (error.code === "unauthorized") signOut("player");
    connection("Offline", "bad");
  },
});
