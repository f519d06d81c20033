"""Which sections a brief has, and in what order."""

from __future__ import annotations

from itertools import islice

from dreamledger.domain.memory.policy import Policy
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.memory.asking import AskBrief
from dreamledger.features.memory.telling import Teller
from dreamledger.features.progress.brief import quests
from dreamledger.features.sagas.brief import lessons, stances
from dreamledger.projections.memory import brief
from dreamledger.projections.memory.brief import Section

WHEN_TO_LEARN = (
    "\n\nWhen the user states a rule, preference, decision, fact or promise that outlasts the task,"
    " or changes one of these, call memory_learn with their words."
)
_LATELY = 5


def sections(context: Context, teller: Teller, command: AskBrief) -> list[Section]:
    state, policy = context.state, context.port(Policy)
    project = scope.project_named(context, command.project)
    positions = [at for at, its in state.notable.scan() if project is None or its in (0, project)]
    notable = [
        (at, it)
        for at, it in state.memories.find_all(positions).items()
        if teller.allowed(it) and (not it.current or it.pinned or teller.place(at, it) is not None)
    ]
    learned, taken = lessons(context, notable, command)
    promised, told = quests(context, project)
    taken |= told
    own = brief.sections(
        (it for it in notable if it[0] not in taken), teller.item, policy, context.now
    )
    if command.occasion == "subagent":
        return [own[brief.RULES], own[brief.PINNED], own[brief.FILED]]
    turns = policy.of["episodic"].in_brief
    is_new = not state.talks.find(command.session or "")
    said = own[brief.SAID]
    found = [
        *([teller.where_we_were()] if turns and is_new else []),
        own[brief.RULES],
        own[brief.PINNED],
        *promised,
        stances(context, command.agent, project),
        learned,
        own[brief.DISPUTED],
        said._replace(items=[*(teller.fresh_quotes() if turns else ()), *said.items]),
        own[brief.FILED],
        own[brief.KNOWN],
        own[brief.REFERENCES],
        *([_lately(context, teller)] if turns else []),
        *([teller.unreviewed()] if turns and is_new and command.occasion == "start" else []),
    ]
    given = (
        set(state.given.find(command.session or "") or ())
        if command.occasion == "continued"
        else ()
    )
    return [
        it._replace(items=[each for each in it.items if each.memory not in given]) for it in found
    ]


def _lately(context: Context, teller: Teller) -> Section:
    """What the user has noted on purpose, and no dream has made anything of."""
    notes = (
        teller.item(at, it)
        for at, it in teller.recent
        if it.layer == "episodic" and it.status == "active" and it.typed_to is None
        if not (it.pinned or it.lessons or scope.was_captured(context.ports.store, at))
    )
    return Section("Lately", list(islice(notes, _LATELY)), 0.25)
