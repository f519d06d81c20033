"""The audit: the one reader of history that decides again, in order to compare."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any, Protocol

from msgspec.structs import replace

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import InvalidInput, Refused
from dreamledger.domain.ledger.record import Entry, visible
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import limits
from dreamledger.domain.table.combat.vitals import RULES
from dreamledger.domain.table.state import Campaign, TableState, roster
from dreamledger.projections.table import veil, views
from dreamledger.projections.table.fairness import Select, fairness
from dreamledger.projections.table.reports import Audit, Finding, Verdict
from dreamledger.replay.audit.deltas import Deltas
from dreamledger.replay.audit.dice import Dice
from dreamledger.replay.audit.improvised import improvised
from dreamledger.replay.history import texts_at
from dreamledger.replay.timeline import Timeline

_LISTS = ("problems", "unapplied", "owed", "retries", "rulings")


class Watcher(Protocol):
    def before(self, state: TableState, campaign: Campaign, entry: Entry) -> None: ...

    def after(self, state: TableState, entry: Entry) -> None: ...


class Auditor:
    """After a discrepancy it goes on from what was recorded, so that one fudge is one finding."""

    def __init__(self, timeline: Timeline[TableState], state: TableState, for_player: bool) -> None:
        self._state, self._for_player = state, for_player
        self._schema = timeline.schema
        self._found: dict[str, list[Finding]] = {name: [] for name in _LISTS}
        self._counts: Counter[str] = Counter(dict.fromkeys(_LISTS, 0))
        self._hidden: set[int] = set()
        self._veiled: set[int] = set()
        """Events that the player sees, of creatures whose figures they do not."""
        self._open_terms: set[int] = set()
        """Terms are the DM's to read, but those of a roll that the player saw are no secret."""
        self._campaigns: dict[str, int] = {}
        self._foreign: set[str | None] = set()
        self._proposals: dict[int, Finding] = {}
        self._dice = Dice(state, partial(texts_at, timeline.history), self.report, for_player)
        self._deltas = Deltas(state, timeline, self.report)

    def report(self, list: str, finding: Finding) -> None:
        is_open = list == "rulings" and finding.position in self._open_terms
        if self._for_player and finding.position in self._hidden and not is_open:
            if list != "problems":
                return
            finding = Finding(finding.position, "hidden", "A hidden event is wrong. Ask the owner.")
        elif self._for_player and list == "problems" and finding.position in self._veiled:
            finding = Finding(finding.position, "hidden", "A foe's figure is wrong. Ask the owner.")
        self._counts[list] += 1
        if len(self._found[list]) < limits.FINDINGS:
            self._found[list].append(finding)

    def read(self, entries: Iterable[Entry], only: str | None, watcher: Watcher | None) -> None:
        """`only` names the one campaign to look at."""
        state = self._state
        for entry in entries:
            event, seal = entry.event, entry.seal
            if isinstance(event, ev.TableEvent) and only in (None, event.campaign):
                campaign = state.campaigns.find(event.campaign) or Campaign(event.campaign)
                self._campaigns[event.campaign] = seal.position
                if not visible(seal.audience, "player"):
                    self._hidden.add(seal.position)
                if (who := veil.stranger_in(state, event)) and veil.has_hidden_figures(who):
                    self._veiled.add(seal.position)
                if isinstance(event, ev.RollDeclared) and not event.hidden:
                    self._open_terms.add(seal.position)
                self._check(entry, event, campaign)
                if watcher:
                    watcher.before(state, campaign, entry)
                state.evolve(entry.event, entry.seal)
                if watcher:
                    watcher.after(state, entry)
            if not seal.more:
                self._deltas.end_command()

    def _check(self, entry: Entry, event: ev.TableEvent, campaign: Campaign) -> None:
        seal = entry.seal
        if isinstance(event, ev.TableOpened):
            if event.rules != RULES:
                self._foreign.add(seal.session)
        elif isinstance(event, ev.TextWithheld):
            return  # It changes nothing, and may follow the close whose summary it holds.
        elif seal.session != campaign.session or not seal.session:
            message = f"{seal.type} lies outside the campaign's open session."
            finding = Finding(seal.position, "session", message, campaign.session, seal.session)
            self.report("problems", finding)
        self._note_ruling(entry, event)
        if isinstance(event, ev.ActionTaken) and event.over:
            reason = chain.read_texts(seal, entry.text_part).get("reason", "no reason")
            self.report(
                "rulings",
                Finding(seal.position, "over", f"{self._summary(event)} ({reason[:200]})"),
            )
        if said := improvised(self._state, event):
            self.report("rulings", Finding(seal.position, "improvised", said))
        try:
            self._dice.check(entry, campaign, rules=seal.session not in self._foreign)
            if seal.session not in self._foreign:
                self._deltas.check(entry, campaign)
        except (InvalidInput, Refused) as error:
            self.report("problems", Finding(seal.position, "impossible", error.message))

    def _summary(self, event: ev.TableEvent) -> str:
        said = self._schema.summary(event)
        return veil.veiled_summary(self._state, event, said) if self._for_player else said

    def _note_ruling(self, entry: Entry, event: ev.TableEvent) -> None:
        seal = entry.seal
        is_ruling = isinstance(event, ev.Ruled) or getattr(event, "ruling", False)
        if not is_ruling and not isinstance(event, ev.RulingProposed | ev.RulingAnswered):
            return
        reason = chain.read_texts(seal, entry.text_part).get("reason")
        if isinstance(event, ev.RollDeclared) and event.hidden_dc and self._for_player:
            event = replace(event, dc=None)
        said = self._summary(event) + (f" ({reason[:200]})" if reason else "")
        if isinstance(event, ev.RulingProposed):
            self._proposals[seal.position] = Finding(seal.position, "unanswered", said)
            return
        if seal.role == "agent":
            message = f"An agent accepted its own ruling: {said}"
            self.report("problems", Finding(seal.position, "ruling", message, "player", "agent"))
        if isinstance(event, ev.RulingAnswered):
            if (proposal := self._proposals.pop(event.proposal, None)) and not event.accepted:
                self.report("rulings", replace(proposal, kind="rejected"))
        else:
            kind = "accepted" if seal.role == "player" else f"the {seal.role}'s"
            self.report("rulings", Finding(seal.position, kind, said))

    def reveal(self, campaign: str, key: bytes | None, position: int) -> None:
        self._dice.reveal(campaign, key, position)

    def finish(self) -> int:
        """Reports what was left hanging at the end, and gives the number of problems."""
        view: views.View = "player" if self._for_player else "dm"
        for name, last in self._campaigns.items():
            campaign = self._state.campaigns.find(name) or Campaign(name)
            creatures = views.in_view(roster(self._state, campaign), campaign, view)
            for owed in views.owed_by(self._state, campaign, creatures, view):
                what = f"physical dice, {owed.dice}" if owed.dice else f"a DC {owed.dc} save"
                position = self._deltas.owing.get((name, owed.who), last)
                self._hidden.discard(position)
                self.report("owed", Finding(position, owed.kind, f"{owed.who} owes {what}."))
        for finding in self._proposals.values():
            self.report("rulings", finding)
        self._dice.finish()
        return self._counts["problems"]

    def result(self, select: Select, passages: int | None = None) -> Audit:
        problems, sessions = self.finish(), self._dice.sessions()
        verdict: Verdict = "clean"
        still_open = any(
            sitting and sitting.closed is None and not self._dice.revealed(each.session)
            for each in sessions
            for sitting in [self._state.sittings.find(each.session)]
        )
        if problems:
            verdict = "discrepancies"
        elif still_open or self._foreign or any(each.unverified for each in sessions):
            verdict = "not yet verifiable"
        found: dict[str, Any] = {
            name: sorted(findings, key=lambda it: (it.position is None, it.position or it.line))
            for name, findings in self._found.items()
        }
        return Audit(
            ok=not problems,
            verdict=verdict,
            deltas=self._deltas.count,
            sessions=sessions,
            counts=dict(self._counts),
            fairness=fairness(select, self._dice.samples),
            passages=passages,
            **found,
        )
