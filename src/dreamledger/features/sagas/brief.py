"""What sagas bring to the brief: each agent's stance, and its lessons."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import islice

from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.sagas import limits
from dreamledger.domain.sagas.state import agent_key
from dreamledger.features.domains import Context
from dreamledger.features.memory.asking import AskBrief
from dreamledger.projections.memory.brief import Item, Section
from dreamledger.projections.sagas.views import animus_view, stance_in_words

_AGENTS, _LOOK_BACK = 3, 200


def stances(context: Context, agent: str | None, project: int | None) -> Section:
    """With no agent named, those of the last few to have a saga, unless they are calm again.

    A saga that was told unasked does not count, or every session would open with a stance.
    """
    state = context.state
    if agent is None:
        here = (
            it.agent
            for at, it in islice(state.sagas.scan(reverse=True), _LOOK_BACK)
            if project is None or it.project in (None, project)
            if "session" not in context.texts_at(at)
        )
        agents = {agent_key(name): name for name in here}.values()
        views = (animus_view(state, name, context.now) for name in agents)
        shown = list(islice((view for view in views if view.stance != "calm"), _AGENTS))
    else:
        shown = [animus_view(state, agent, context.now)]
    return Section("Stance", [Item(it.agent, partial(stance_in_words, it)) for it in shown], 0.5)


def lessons(
    context: Context, notable: Sequence[tuple[int, Memory]], asked: AskBrief
) -> tuple[Section, set[int]]:
    """The section, and the memories that no other section should show.

    A lesson that was merged lives on in what it was merged into. One that was pinned, disputed or
    made a rule is shown as that. A session that has yet to say its task is told the lesson of an
    error only when that error comes.
    """
    state, memories, agent, task = context.state, dict(notable), asked.agent, asked.task
    waits = bool(asked.session or asked.occasion) and not (agent or task)
    taught = state.lessons.find_all(list(memories))
    sagas = state.sagas.find_all(list(set(taught.values())))
    others, mine = set[int](), dict[int, int]()
    for lesson, saga in sorted(taught.items()):
        at, memory = lesson, memories[lesson]
        while memory.status == "merged" and memory.successor in memories:
            at = memory.successor or 0
            memory = memories[at]
        if memory.status != "active" or memory.pinned or memory.proposed:
            continue
        if memory.layer not in ("consolidated", "semantic"):
            continue
        if agent is not None and agent_key(agent) != agent_key(sagas[saga].agent):
            others.update([at] if at in taught else [])
        elif context.port(Policy).of[memory.layer].in_brief:
            mine[at] = saga

    # Each wording once, since no dream may have merged them yet.
    latest: dict[str, int] = {}
    for at in sorted(mine, key=lambda at: (-mine[at], at))[: limits.LESSONS]:
        if (words := context.texts_at(at)) and not (waits and "error" in words):
            latest.setdefault(words["text"], at)
    texts = {at: text for text, at in latest.items()}
    order = list(texts)
    if task and texts:
        from dreamledger.projections.sagas.bearing import bearing_on

        order = bearing_on(task, texts)
    items = [Item(memories[at].id, partial(texts.get, at), at) for at in order]
    return Section("Lessons", items, 0.6 if agent else 0.3), others | mine.keys()
