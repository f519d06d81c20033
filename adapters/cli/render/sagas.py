"""Sagas, for people."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dreamledger.adapters.cli.terminal import Styled, Terminal, bar, bold, dim, note, plural
from dreamledger.features.sagas.operations import Critiqued, Sagas, Validated
from dreamledger.projections.sagas.views import AnimusView, SagaHeading, SagaView

_COLOURS = {"SUGGERO": "yellow", "OSTENDO": "green", "REDIMO": "red"}
_CITES_SHOWN = 5


def _outcome(saga: SagaHeading) -> str:
    return ("success" if saga.success else "failure") if saga.kind == "run" else saga.kind


def _saga(out: Terminal, saga: SagaView) -> None:
    """A pipe gets the commands alone, so that they can be read again."""
    for command, cites in zip(saga.commands, saga.cites, strict=True):
        verb, space, text = command.partition(" ")
        behind = " ".join("#" + id.partition("-")[0] for id in cites[:_CITES_SHOWN])
        behind += " …" * (len(cites) > _CITES_SHOWN)
        shown = dim(f"  {behind}" * out.interactive)
        out.say(bold(verb, _COLOURS.get(verb, "cyan")), space + text, shown)
    told = plural(len(saga.lessons), "lesson") if saga.commands else "erased"
    note(f"Saga {saga.id}: {_outcome(saga)}, by the {saga.by}, {told}.")
    if saga.fallback:
        note(saga.fallback)


def _sagas(out: Terminal, found: Sagas, none: str = "No sagas.") -> None:
    out.table(
        (dim(it.id), out.time(it.time), it.agent, _outcome(it), it.task or "") for it in found.sagas
    )
    if not found.sagas:
        note(none)


def _critiqued(out: Terminal, said: Critiqued) -> None:
    if said.critique:
        out.say(said.critique)
    else:
        note("The guide has nothing to say.")
    if said.fallback:
        note(said.fallback)


def _validated(out: Terminal, checked: Validated) -> None:
    if checked.ok:
        out.say(bold("Valid", "green"), f": {plural(len(checked.commands), 'command')}.")
    for problem in checked.problems:
        out.say(Styled(problem, "red"))


def _animus(out: Terminal, animus: AnimusView) -> None:
    out.say(bold(animus.agent), f" is {animus.stance}, after {plural(animus.sagas, 'saga')}.")
    for name, value, colour in (
        ("resistance", animus.resistance, "yellow"),
        ("magnetism ", animus.magnetism, "green"),
    ):
        out.say(f"  {name}  ", bar(round(100 * value), 100, colour, 20), f"  {value:.2f}")


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    "saga.generate": _saga,
    "saga.critique": _critiqued,
    "saga.instruct": _saga,
    "saga.import": _saga,
    "saga.validate": _validated,
    "saga.show": _saga,
    "saga.review": lambda out, found: _sagas(out, found, "There is nothing new to tell."),
    "saga.list": _sagas,
    "saga.animus": _animus,
}
