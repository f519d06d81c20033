// The table at a position, with hit points over the whole history and the audit's findings.

import { h } from "../core/dom.js";
import { number, plural } from "../core/words.js";
import { chart } from "../parts/chart.js";
import { rollLog } from "../parts/rolls.js";
import { rulingInWords } from "../parts/rulings.js";
import { campaignToShow, clocks, creatureCard, initiative, tableHeading } from "../parts/tabletop.js";
import { card, chip, empty, note, older, said } from "../parts/widgets.js";

const AUDITED_UNASKED = 20_000;
const TONES = ["memory", "progress", "saga", "good", "dream", "table", "tree", "plain"];
const VERDICTS = { clean: "good", discrepancies: "bad", "not yet verifiable": "warn" };
const FINDINGS = {
  problems: "bad",
  unapplied: "warn",
  owed: "warn",
  retries: "warn",
  rulings: "plain",
};

/** The length at which the owner last asked to audit a ledger too long to audit unasked. */
let askedAt = null;

/** A chart has as many lines as there are colours, so a large table has several. */
function hitPoints(moment, state) {
  const all = Object.values(state.creatures);
  const groups = Map.groupBy(all, (_, n) => Math.floor(n / TONES.length));
  const charts = [...groups.values()].map((group) => chartOf(moment, state.campaign, group));
  return card("Hit points over time", null, charts);
}

function chartOf(moment, campaign, creatures) {
  const names = creatures.map((it) => it.name);
  const found = names.map((name) => moment.series(`${campaign}/${name}`));
  const lines = names.map((name, n) => ({
    name,
    tone: TONES[n],
    points: (found[n]?.points ?? []).map((it) => [it.position, it.values.hp]),
  }));
  const points = found.flatMap((it) => it?.points ?? []);
  const from = Math.min(moment.at, ...points.map((it) => it.position));
  const top = Math.max(
    1,
    ...creatures.map((it) => it.max_hp),
    ...points.map((it) => it.values.max_hp),
  );
  return [
    found.some((it) => it?.sampled) && note("Earlier changes are sampled"),
    chart({
      label: `Hit points of ${names.join(", ")}`,
      lines,
      from,
      to: moment.head,
      top,
      stepped: true,
      cursor: moment.at,
      ends: [`#${number(from)}`, `#${number(moment.head)}`],
      scale: `${number(top)} HP`,
      onpick: (position) => moment.app.scrub(position),
    }),
  ];
}

async function auditCard(moment, audit) {
  const ask = () => {
    askedAt = moment.head;
    moment.app.redraw();
  };
  const again =
    moment.head > AUDITED_UNASKED &&
    askedAt !== moment.head &&
    h("div", h("button", { onclick: ask }, "Run the audit"));
  if (audit?.error?.code === "damaged") moment.damage.add(audit.error.message);
  if (audit?.error) return card("Audit", null, h("p.bad", audit.error.message));
  if (!audit?.result) {
    return card(
      "Audit",
      null,
      note(audit ? "Auditing…" : "An audit reads the whole ledger, so it waits to be asked."),
      again,
    );
  }
  const report = audit.result;
  const findings = Object.entries(FINDINGS).flatMap(([list, tone]) =>
    report[list].map((it) => ({ ...it, list, tone })),
  );
  const rolls = report.sessions.reduce((sum, it) => sum + it.verified, 0);
  return card(
    "Audit",
    chip(report.verdict, VERDICTS[report.verdict]),
    note(
      `Up to #${number(audit.position)}: ${plural(report.deltas, "change")} derived again, ${plural(rolls, "roll")} recomputed.`,
    ),
    h(
      "ul.rows",
      await moment.some(
        "findings",
        findings,
        (it) =>
          h(
            "li.finding",
            it.position && moment.jump(it.position),
            said(it.message),
            chip(it.list === "rulings" ? `ruling: ${it.kind}` : it.kind, it.tone),
          ),
        10,
      ),
    ),
    again,
  );
}

export async function table(moment) {
  const { campaigns } = await moment.read("ledger.browse", { list: "campaigns" });
  const campaign = campaignToShow(campaigns, moment.place.campaign);
  if (!campaign) {
    return moment.live
      ? empty(
          "table",
          "No table yet",
          "Open a campaign, and its hit points, dice and clocks appear here.",
          "dreamledger table open my-campaign",
        )
      : empty(
          "table",
          "No table had been opened by then",
          "Move the timeline to the right, or press End.",
        );
  }
  const [state, rolls] = await Promise.all([
    moment.read("table.state", { campaign: campaign.name }),
    moment.browse("rolls", "rolls", { campaign: campaign.name, limit: 8 }),
  ]);
  const at = moment.head <= AUDITED_UNASKED ? moment.head : askedAt;
  const given = { at, campaign: campaign.name };
  const audit = at && moment.reader.soon(`audit of ${campaign.name}`, "ledger.audit", given);
  const creatures = Object.values(state.creatures);
  const playersPage = h(
    "a",
    { href: "/player", target: "_blank", rel: "noopener" },
    "Player's page",
  );
  return [
    tableHeading(state, campaigns, (name) => moment.app.set({ campaign: name }), playersPage),
    h(
      ".split.tabletop",
      h(
        ".stack",
        creatures.length
          ? h(
              ".creatures",
              { "data-key": "creatures" },
              await moment.some("creatures", creatures, (it) => creatureCard(it, state)),
            )
          : empty(
              "table",
              "Nobody is seated",
              "Bring a character to the table.",
              "dreamledger table add wren --max-hp 24 --ac 13",
            ),
        creatures.length > 0 && hitPoints(moment, state),
        state.rulings.length > 0 &&
          card(
            "Rulings that wait for the player",
            null,
            h(
              "ul.rows",
              state.rulings.map((it) => h("li", h("b", rulingInWords(it)), " ", said(it.reason ?? ""))),
            ),
          ),
        await auditCard(moment, audit),
      ),
      h(
        ".stack",
        initiative(state),
        clocks(campaign.clocks),
        card(
          "Rolls",
          null,
          rollLog(rolls.items, audit?.result, state.session, (position) => moment.jump(position)),
          older(rolls),
        ),
      ),
    ),
  ];
}
