"""One command at an open table: the events it has drafted so far, and the state they leave."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from msgspec.structs import replace

from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import (
    Audience,
    CommandContext,
    Draft,
    Event,
    Texts,
    Trial,
    position_in,
)
from dreamledger.domain.ledger.shelf import Overlay
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import Effect, Sheet
from dreamledger.domain.table.combat.outcomes import OUTCOMES
from dreamledger.domain.table.combat.vitals import concentrating_on
from dreamledger.domain.table.evolve import EVOLVE
from dreamledger.domain.table.notation import ROUND, among
from dreamledger.domain.table.state import (
    Campaign,
    Creature,
    Roll,
    TableState,
    creature_key,
    fight_in,
    is_present,
    is_seen,
    roster,
)
from dreamledger.domain.table.world.state import world_of

if TYPE_CHECKING:
    from dreamledger.domain.table.characters.rulebook import Rulebook
    from dreamledger.domain.table.narration.leaks import Leak, Secrets


class PastEvent(NamedTuple):
    """A recorded event, with the creature that it changed on either side."""

    position: int
    event: Event
    before: Creature | None
    after: Creature | None


Unseen = tuple[tuple[int, tuple[str, ...]], ...]
"""Each hidden creature and clock, by position, with the names that would give it away."""


class Srd(Protocol):
    """The rules that come with the package, by name. Powers are in the vocabulary."""

    @property
    def spells(self) -> Mapping[str, str]: ...
    @property
    def spell_lists(self) -> Mapping[str, list[str]]: ...
    @property
    def features(self) -> Mapping[str, str]: ...
    @property
    def monsters(self) -> Mapping[str, Sheet]: ...


class Sources(Protocol):
    """What a decision may look up besides the state."""

    def texts_at(self, position: int) -> Texts: ...

    def secrets(self, facts: tuple[int, ...], unseen: Unseen = ()) -> Secrets: ...

    def key(self, commitment: str) -> bytes | None: ...

    def rulebook(self, campaign: Campaign) -> Rulebook | None: ...

    def srd(self) -> Srd: ...

    def command_at(self, id: str) -> Sequence[PastEvent]:
        """The whole command that wrote the event with this id."""


class _Scratch(TableState):
    """Reads through to a state, and keeps its own changes apart."""

    def __init__(self, beneath: TableState) -> None:
        self._beneath = beneath

    def __getattr__(self, name: str) -> Any:
        shelf = vars(self)[name] = Overlay(getattr(self._beneath, name))
        return shelf


class KeyLost(Exception):
    """The session's dice key is gone. Decide again, with a spare one."""


class Play:
    spare_key: bytes | None = None

    def __init__(
        self, state: TableState, campaign: Campaign, call: CommandContext, sources: Sources
    ) -> None:
        self.name = campaign.name
        self.call = call
        self.sources = sources
        self.drafts: list[Draft] = []
        self.causes: tuple[int, ...] = ()
        """What lies behind every event of the command."""
        self.is_ruling = False
        self.is_veiled = False
        """Whether the dice that are rolled now would tell of an unseen creature."""
        self._state, self._campaign, self._applied = state, campaign, 0
        self._session = campaign.session
        self._secrets = world_of(state, campaign.name).secrets

    @property
    def state(self) -> TableState:
        self._catch_up()
        return self._state

    @property
    def campaign(self) -> Campaign:
        self._catch_up()
        return self._campaign

    def _catch_up(self) -> None:
        # Only when it is read again, so that a command of one event pays nothing.
        if self._applied == len(self.drafts):
            return
        if not self._applied:
            self._state = _Scratch(self._state)
        call = self.call
        for index, draft in enumerate(self.drafts[self._applied :], self._applied):
            at = call.position + index
            stamp = Trial(at, call.command, draft.session, draft.audience, call.now)
            EVOLVE[type(draft.event)](self._state, draft.event, stamp)
        self._applied = len(self.drafts)
        self._campaign = self._state.campaigns.find(self.name) or self._campaign

    @property
    def next_position(self) -> int:
        return self.call.position + len(self.drafts)

    def texts_at(self, position: int) -> Texts:
        index = position - self.call.position
        return self.sources.texts_at(position) if index < 0 else self.drafts[index].texts or {}

    def record(
        self,
        event: Event,
        texts: Texts | None = None,
        causes: tuple[int, ...] = (),
        *,
        hidden: bool = False,
        vetted: bool = False,
        aside: Collection[str] = (),
    ) -> int:
        """Drafts an event. Text that would tell the player a secret is set aside for the DM."""
        position, withheld = self.next_position, {}
        if texts and not hidden and not vetted:
            withheld = {name: it for name, it in texts.items() if name in aside or self.leaks(it)}
            texts = {name: text for name, text in texts.items() if name not in withheld}
        audience: Audience = "dm" if hidden else "all"
        self.drafts.append(
            Draft(event, texts or None, self.causes + causes, self._session, audience)
        )
        if withheld:
            self.record(ev.TextWithheld(self.name), withheld, (position,), hidden=True)
        return position

    def leaks(self, text: str) -> list[Leak]:
        """Where a text gives away a secret, a running hidden clock or a hidden creature."""
        unseen = self._unseen()
        return (
            self.sources.secrets(self._secrets, unseen).leaks(text)
            if self._secrets or unseen
            else []
        )

    def _unseen(self) -> Unseen:
        """A name is no secret while something in sight answers to it."""
        state = self.state
        fronts = state.fronts.find_all(world_of(state, self.name).fronts).items()
        names = {
            at: self.texts_at(at).get("name", "")
            for at, it in fronts
            if not it.known and it.filled < it.segments
        }
        if not names and not self.campaign.has_hidden:
            return ()
        everyone = self.roster()
        names |= {
            it.added: it.name for it in everyone if it.whereabouts.hidden and it.sheet.kind != "pc"
        }
        seen = " ".join(it.name for it in everyone if not it.whereabouts.hidden).casefold()
        forms = {at: (name, name.rstrip("0123456789 #-")) for at, name in names.items()}
        return tuple(
            (at, tuple(it for it in both if it and it.casefold() not in seen))
            for at, both in forms.items()
        )

    def secret_in(self, text: str) -> int | None:
        """The untold fact that a text gives away, if any."""
        leaks = self.sources.secrets(self._secrets).leaks(text) if self._secrets else []
        return leaks[0].fact if leaks else None

    def sealable(self, name: str, what: str) -> str:
        """A name that the player will see, and that cannot be withheld as text can."""
        if position := self.secret_in(name):
            fact = self.state.canon.find(position)
            raise Refused(
                "leak",
                f"The name of that {what} gives away the secret {fact.id if fact else position}."
                " Call it what the player would, or tell the fact first with canon.reveal.",
            )
        return name

    def creature(self, name: str) -> Creature:
        seated = self.campaign.seated
        meant = name if name in seated else among(name, seated)
        if meant and (found := self._state.creatures.find(creature_key(self.name, meant))):
            return found
        known = [
            each.name
            for each in self.roster()
            if self.call.role != "player" or is_seen(each, self.campaign)
        ]
        listed = f" Those who are: {', '.join(map(quoted, known[:12]))}." if known else ""
        hint = did_you_mean(name, known) or listed
        raise Refused("not_found", f"{quoted(name)} is not at the table.{hint}")

    def living(self, name: str) -> Creature:
        creature = self.creature(name)
        if creature.vitals.life == "dead":
            raise Refused("dead", f"{quoted(creature.name)} is dead.")
        return creature

    def roster(self) -> list[Creature]:
        return roster(self.state, self.campaign)

    def present(self) -> list[Creature]:
        """The living who are where the party is."""
        campaign = self.campaign
        return [c for c in self.roster() if c.vitals.life != "dead" and is_present(c, campaign)]

    def unseen(self, creature: Creature) -> bool:
        return not is_seen(creature, self.campaign)

    def roll(self, id: str) -> tuple[int, Roll]:
        position = position_in(id) or 0
        roll = self.state.rolls.find(position)
        if roll and roll.id == id and roll.campaign == self.name:
            return position, roll
        raise Refused(
            "not_found",
            f"No roll of this campaign has the id {quoted(id)}. Cite the id that table.roll gave.",
        )

    def lasting(
        self, effect: Effect, seconds: int | None, through: bool = False, whose: str | None = None
    ) -> Effect:
        """The effect, to end so long from now: as the acting turn begins, or is `through`.

        For a reaction, it is the turn of the one `whose` it was.
        """
        if seconds is None:
            return effect
        fight = fight_in(self.state, self.name)
        name = fight and fight.turn
        order = list(fight.order) if fight else []
        if name in order and whose in order:
            seconds -= ROUND * (order.index(whose) > order.index(name))
            name = whose
        if through and name in order:
            seconds += ROUND * (name == order[-1])
            name = order[(order.index(name) + 1) % len(order)]
        acting = name and self.state.creatures.find(creature_key(self.name, name))
        turn = acting.added if acting else None
        return replace(effect, until=self.campaign.time + seconds, turn=turn)

    def change(
        self,
        target: Creature,
        shape: type[ev.Delta],
        reason: str | None = None,
        causes: tuple[int, ...] = (),
        **declared: Any,
    ) -> int:
        """The state gate: the caller declares, and the rules give the vitals."""
        event = shape(campaign=self.name, target=target.name, vitals=target.vitals, **declared)
        vitals = OUTCOMES[shape](target.sheet, target.vitals, event)
        return self.commit_to(target, replace(event, vitals=vitals), reason, causes)

    def commit_to(
        self, target: Creature, event: ev.Delta, reason: str | None, causes: tuple[int, ...]
    ) -> int:
        causes = (*causes, event.roll) if event.roll else causes
        texts = {"reason": reason} if reason else None
        position = self.record(event, texts, causes, hidden=self.unseen(target))
        spell = target.vitals.concentration and concentrating_on(target.vitals)
        if spell and spell != concentrating_on(event.vitals):
            for each in self.roster():
                for effect in each.vitals.effects:
                    if effect.cast == spell.cast:
                        self.change(
                            self.creature(each.name),
                            ev.EffectEnded,
                            None,
                            (position,),
                            name=effect.name,
                            why="concentration",
                            effect=effect,
                        )
        return position
