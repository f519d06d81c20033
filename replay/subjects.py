"""From a name that a person types to one thing in the state."""

from __future__ import annotations

from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.ledger.state import ONLY
from dreamledger.domain.progress.achievements import ACHIEVEMENTS
from dreamledger.domain.sagas.state import agent_key
from dreamledger.domain.table.state import creature_key
from dreamledger.projections.changes import Subject
from dreamledger.projections.state import State

PROFILE = Subject("profile", ONLY)
_BY_ID = (
    "memories", "quests", "projects", "rolls", "proposals", "canon", "fronts", "nodes", "dreams",
    "changes",
)  # fmt: skip


def subject_named(state: State, name: str) -> Subject | None:
    """An id, `profile`, a creature (as `name` or `campaign/name`), a badge or a campaign.

    An agent is `name` or, if something else has that name, `agent:name`.
    """
    if position := position_in(name):
        for shelf in _BY_ID:
            if (found := state.shelves[shelf].find(position)) and found.id == name:
                return Subject(shelf, position)
    if name in ("profile", "xp"):
        return PROFILE
    if state.creatures.find(name):
        return Subject("creatures", name)
    keys = [creature_key(campaign, name) for campaign, _ in state.campaigns.scan()]
    keys = [key for key in keys if state.creatures.find(key)]
    if len(keys) > 1:
        choices = ", ".join(quoted(key) for key in keys[:10])
        raise Refused("ambiguous", f"Several campaigns have {quoted(name)}. Say which: {choices}.")
    if keys:
        return Subject("creatures", keys[0])
    for achievement in ACHIEVEMENTS.values():
        if name.casefold() in (achievement.id, achievement.name.casefold()):
            return Subject("achievements", achievement.id)
    if state.campaigns.find(name):
        return Subject("campaigns", name)
    agent = agent_key(name.removeprefix("agent:"))
    return Subject("animi", agent) if state.animi.find(agent) else None


def unknown(state: State, name: str) -> Refused:
    names = [creature.name for _, creature in state.creatures.scan()]
    hint = did_you_mean(name, [*names, *ACHIEVEMENTS, "profile"])
    hint = hint or " Give an id, a creature, a badge or profile."
    return Refused("not_found", f"Nothing is called {quoted(name)}.{hint}")
