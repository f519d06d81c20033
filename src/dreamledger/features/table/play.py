"""Running a table command: what it may look up, and who may rule."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry, Texts
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.combat import proposals
from dreamledger.domain.table.commands import AtTable, in_play
from dreamledger.domain.table.dice import fair
from dreamledger.domain.table.play import KeyLost, PastEvent, Play, Srd, Unseen
from dreamledger.domain.table.powers import triggers
from dreamledger.domain.table.state import Campaign, creature_key
from dreamledger.engine.operations import Write
from dreamledger.features.domains import Context
from dreamledger.features.table.ports import Documents, Keys, Libraries
from dreamledger.replay import history

if TYPE_CHECKING:
    from dreamledger.domain.table.characters.rulebook import Rulebook
    from dreamledger.domain.table.narration.leaks import Secrets

C = TypeVar("C", bound=AtTable)
R = TypeVar("R")


class LedgerSources:
    """One serves a whole batch, so what it has worked out once it keeps."""

    def __init__(self, context: Context) -> None:
        self._ports, self._timeline = context.ports, context.live.timeline
        self._secrets: dict[tuple[tuple[int, ...], Unseen], Secrets] = {}
        self._keys: dict[str, bytes] = {}
        self._books: dict[str, Rulebook] = {}

    def texts_at(self, position: int) -> Texts:
        return history.texts_at(self._ports.store, position)

    def secrets(self, facts: tuple[int, ...], unseen: Unseen = ()) -> Secrets:
        from dreamledger.domain.table.narration.leaks import Secrets

        if (facts, unseen) not in self._secrets:
            texts = {fact: self.texts_at(fact) for fact in facts}
            for position, names in unseen:
                words = self.texts_at(position)
                plan = (words.get(it, "") for it in ("wants", "doing", "consequence"))
                aliases = "\n".join((*names, words.get("aliases", "")))
                texts[position] = {"aliases": aliases, "text": "\n\n".join(plan)}
            self._secrets = dict(list(self._secrets.items())[-1:]) | {
                (facts, unseen): Secrets(texts)
            }
        return self._secrets[facts, unseen]

    def key(self, commitment: str) -> bytes | None:
        key = self._keys.get(commitment) or self._ports.adapter(Keys).find(commitment)
        if key is None or fair.commitment(key) != commitment:
            return None
        return self._keys.setdefault(commitment, key)

    def rulebook(self, campaign: Campaign) -> Rulebook | None:
        if campaign.library is None:
            return None
        from dreamledger.domain.table.characters.rulebook import Rulebook

        if campaign.library not in self._books:
            files = self._ports.adapter(Libraries).find(campaign.library)
            if files is None:
                raise Refused(
                    "library_missing",
                    f"The campaign is pinned to the library {quoted(campaign.edition or '')}"
                    f" ({campaign.library[:12]}…), which is missing here or has been changed."
                    " Bring it back with library.import.",
                )
            self._books[campaign.library] = Rulebook(files)
        return self._books[campaign.library]

    def srd(self) -> Srd:
        return self._ports.adapter(Documents).srd()

    def command_at(self, id: str) -> Sequence[PastEvent]:
        store = self._ports.store
        within = history.position_named(store, id, store.head().position)
        entries = history.command_starting_at(store, history.command_end(store, within - 1) + 1)
        state, steps = self._timeline.state_at(entries[0].seal.position - 1), []
        for entry in entries:
            event, key = entry.event, ""
            if isinstance(event, ev.Delta | ev.ItemChanged):
                key = creature_key(event.campaign, event.target)
            before = state.creatures.find(key)
            state.evolve(entry.event, entry.seal)
            steps.append(PastEvent(entry.seal.position, event, before, state.creatures.find(key)))
        return steps


def begin(context: Context, name: str | None, call: CommandContext) -> Play:
    campaign = in_play(context.state, name)
    if call.role != "owner":
        # A batch that fails is undone, so a later refusal could show dice that were never kept.
        dice = context.state.dice.find(campaign.name)
        if dice and dice.latest > context.position:
            raise Refused(
                "after_a_roll",
                "Only the owner's batch may go on at a table after a roll. Use call.",
            )
    return Play(context.state, campaign, call, context.memo(LedgerSources))


def _decided(
    context: Context, act: Callable[[Play, C], object], command: C, call: CommandContext
) -> Play:
    try:
        act(play := begin(context, command.campaign, call), command)
        triggers.after_the_command(play)
    except KeyLost:
        play = begin(context, command.campaign, call)
        play.spare_key = key = context.ports.entropy(fair.KEY_BYTES)
        context.port(Keys).keep(fair.commitment(key), key)
        act(play, command)
        triggers.after_the_command(play)
    return play


def playing(
    act: Callable[[Play, C], object], reply: Callable[[Context, Sequence[Entry]], R]
) -> Write[C, R]:
    def decide(context: Context, command: C, call: CommandContext) -> list[Draft]:
        return _decided(context, act, command, call).drafts

    return Write(decide, reply)


class Rulable(Write[C, R]):
    """A command that may turn out to be a ruling. An agent's is then only proposed."""

    def __init__(
        self, act: Callable[[Play, C], None], reply: Callable[[Context, Sequence[Entry]], R]
    ) -> None:
        super().__init__(self._draft, reply)
        self.act: Callable[[Play, C], None] = act

    def _draft(self, context: Context, command: C, call: CommandContext) -> list[Draft]:
        play = _decided(context, self.act, command, call)
        if play.is_ruling and call.role != "owner":
            tried, play = play, begin(context, command.campaign, call)
            proposals.propose(play, tried, call.operation, command)
        return play.drafts
