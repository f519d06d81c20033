"""The user is shown each rule that is learned, and can take it back by saying so."""

from __future__ import annotations

from typing import NamedTuple

from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.memory import privacy
from dreamledger.domain.memory.curation import Target
from dreamledger.domain.memory.events import RulesAnnounced
from dreamledger.engine.operations import step
from dreamledger.engine.writer import writing
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope

_AT_ONCE = 8
_NEWS = ("active", "disputed", "superseded")


class Listener(NamedTuple):
    session: str
    folder: str | None
    said: str = ""


def announce(context: Context, to: Listener) -> str:
    """What to show, which is then recorded as shown."""
    state = context.state
    waiting = [at for at, is_waiting in state.unannounced.scan() if is_waiting]
    if not waiting or privacy.is_incognito(state, to.session):
        return ""
    allowed = scope.in_scope(context, scope.project_named(context, to.folder) or 0, "directive")
    found = (Target(*it) for it in sorted(state.memories.find_all(waiting).items()))
    here = [it for it in found if allowed(it.memory) and it.memory.status in _NEWS]
    shown, more = here[:_AT_ONCE], len(here[_AT_ONCE:])
    if not shown:
        return ""
    _record(
        context, [Draft(RulesAnnounced(tuple(it.position for it in shown)), session=to.session)]
    )
    new = [it for it in shown if it.memory.current]
    lines = [f"dreamledger learned {'a rule' if len(new) == 1 else 'these rules'}:"] * bool(new)
    lines += (
        f"  {_words(context, it)}{' (everywhere)' * (it.memory.project is None)}" for it in new
    )
    lines += (
        f"dreamledger: no longer a rule: {_words(context, it)}" for it in shown if it not in new
    )
    lines += [f"{more} more will follow."] * bool(more)
    how = (
        "it back, say “forget that rule”"
        if len(new) == 1
        else "one back, say “forget the rule about …”"
    )
    return "\n".join(lines + [f"To take {how}."] * bool(new))


def heed(context: Context, to: Listener) -> str:
    """Archives the rule that a prompt plainly takes back, and says so."""
    from dreamledger.domain.language.topics import topics
    from dreamledger.domain.memory.learning import take_back
    from dreamledger.domain.memory.second_thoughts import takes_back, thoughts_in

    state = context.state
    if privacy.is_incognito(state, to.session):
        return ""
    if takes_back(to.said):
        meant = _here(context, to, list(state.announced.find(to.session) or ()))
    elif named := [it for it in thoughts_in(to.said) if it.how == "retracts" and it.what]:
        rules = _here(context, to, [at for at, _ in state.notable.scan()])
        meant = [
            rule
            for rule in rules
            if rule.memory.layer == "directive" and not rule.memory.from_a_file
            if any(
                it.what <= topics(_words(context, rule)) and "rule" in it.words.lower()
                for it in named
            )
        ]
    else:
        return ""
    if len(meant) > 1:
        rules_meant = "".join(f"\n  {_words(context, it)}" for it in meant[:_AT_ONCE])
        return f"dreamledger: which rule? Say “forget the rule about …”, in its words.{rules_meant}"
    if not (drafts := take_back(meant)):
        return ""
    _record(context, drafts)
    [rule] = meant
    return (
        f"dreamledger: this is no longer a rule: {_words(context, rule)}\n"
        f"`dreamledger memory restore {rule.memory.id}` brings it back."
    )


def _here(context: Context, to: Listener, positions: list[int]) -> list[Target]:
    allowed = scope.in_scope(context, scope.project_named(context, to.folder) or 0)
    found = sorted(context.state.memories.find_all(positions).items())
    return [Target(at, it) for at, it in found if it.current and allowed(it)]


def _words(context: Context, it: Target) -> str:
    text = context.texts_at(it.position).get("text", "")
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _record(context: Context, drafts: list[Draft]) -> None:
    def decide(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
        return drafts

    with writing(context) as writer:
        writer.run("memory.learn", step(decide), NoArguments())
