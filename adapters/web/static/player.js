// The player's page. It holds the player's token alone, so the daemon sends it no secret.

import { h, show } from "./core/dom.js";
import { Reader, latest } from "./core/reader.js";
import { signIn, signOut } from "./core/signin.js";
import { forTab } from "./core/stored.js";
import { Badge } from "./parts/badge.js";
import { rollLog } from "./parts/rolls.js";
import { rulingInWords } from "./parts/rulings.js";
import { campaignToShow, clocks, creatureCard, initiative, tableHeading } from "./parts/tabletop.js";
import { card, chip, empty, note, older, once, said, themeButton, toast } from "./parts/widgets.js";

const ROLLS = 12;
const PASSAGES = 3;
const part = (id) => document.getElementById(id);

forTab.set("owner", null); // In case this tab was the owner's before.
part("theme").append(themeButton());
const api = await signIn("player");
const redraw = latest(draw);
const reader = new Reader(api, redraw);
const badge = new Badge(part("badge"), api);

function choose(name) {
  forTab.set("campaign", name);
  redraw();
}

function rulings({ campaign, session, rulings: waiting }) {
  const answer = (label, id, reject) => {
    const send = () => api.call("table.answer", { id, reject, campaign });
    const onclick = () => once(() => send().then(redraw, (error) => toast(error.message, "bad")));
    return h("button.act", { onclick, class: !reject && "primary" }, label);
  };
  return (
    waiting.length > 0 &&
    card(
      "Rulings for you to answer",
      null,
      !session && note("These can be answered when the next session opens."),
      h(
        "ul.rows",
        waiting.map((it) =>
          h(
            "li.stack",
            { "data-key": it.id },
            h("b", rulingInWords(it)),
            it.reason && said(it.reason),
            session && h(".row", answer("Accept", it.id, false), answer("Reject", it.id, true)),
          ),
        ),
      ),
    )
  );
}

/** In the order that it was told, so the earlier passages are asked for at the top. */
function story(told) {
  return card(
    "The story",
    null,
    older(told, "Read earlier"),
    h(
      "ul.rows.story",
      told.items.toReversed().map((it) => h("li", { "data-key": it.id }, said(it.text, Infinity))),
    ),
    !told.items.length && !told.next && note("What you are told will be kept here."),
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
  const campaign = campaignToShow(campaigns, forTab.get("campaign"));
  if (!campaign) {
    return empty(
      "table",
      "No table is open yet",
      "Leave this page open. It fills in when play begins.",
    );
  }
  const given = { campaign: campaign.name, at };
  const browse = (list, field, limit, later = limit) =>
    reader.list(
      list,
      campaign.name,
      async (before) => {
        const wanted = { list, limit: before ? later : limit, before, ...given };
        const page = await reader.read("ledger.browse", wanted);
        return { items: page[field], next: page.next };
      },
      limit,
    );
  const [state, canon, rolls, told] = await Promise.all([
    reader.read("table.state", given),
    reader.read("canon.list", given),
    browse("rolls", "rolls", ROLLS),
    browse("story", "memories", PASSAGES, 30),
  ]);
  // Rolls can be checked once their session has closed and revealed its key.
  const audits = [...new Set(rolls.items.map((roll) => roll.session))]
    .filter((session) => session !== state.session)
    .flatMap((session) => reader.soon(`audit ${session}`, "ledger.audit", { session }).result ?? []);
  const audit = {
    problems: audits.flatMap((it) => it.problems),
    sessions: audits.flatMap((it) => it.sessions),
  };
  const isMine = (it) => (it.run_by === "player" ? "mine" : "others");
  const { mine = [], others = [] } = Object.groupBy(Object.values(state.creatures), isMine);
  const cards = (key, creatures) =>
    creatures.length > 0 &&
    h(
      ".creatures",
      { "data-key": key },
      creatures.map((it) => creatureCard(it, state)),
    );
  return [
    tableHeading(state, campaigns, choose),
    h(
      ".split.players",
      h(".stack", story(told), rulings(state), cards("mine", mine), cards("others", others)),
      h(
        ".stack",
        initiative(state),
        clocks(campaign.clocks),
        known(canon.facts),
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
