"""The answers that a re-run gives in the place of live ones."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from math import inf

from dreamledger.domain.ledger.errors import Diverged
from dreamledger.domain.sessions.edits import changes
from dreamledger.domain.sessions.steps import SessionStep

_DIFF_LINES, _DIFF_CHARS = 40, 2000


class Recording:
    """A call is matched by what it asks, so calls made together may come in any order."""

    def __init__(self, session: str, steps: Sequence[SessionStep], live_from: int | None) -> None:
        self._session, self._steps, self._live_from = session, steps, live_from or inf
        self._unused = {it.position: it for it in steps if it.kind in ("tool", "model")}

    def answer(self, kind: str, name: str, asked: str) -> SessionStep | None:
        """None if the call is to be made live."""
        for step in self._unused.values():
            if (step.kind, step.name) == (kind, name) and _is_same(step.input, asked):
                break
        else:
            expected = next(filter(self._is_offline, self._unused.values()), None)
            if expected is None and self._live_from < inf:
                return None
            raise self._parting(expected, name, asked)
        del self._unused[step.position]
        if not self._is_offline(step):
            return None
        if step.output is None or step.form == "description":
            cause = "has no answer" if step.output is None else "could only be described"
            raise Diverged(
                "diverged",
                f"Step #{step.position} of {self._session}, {name}, {cause}, so it cannot be given"
                " again. Annotate what the function returns, or go live from that step.",
            )
        return step

    def _is_offline(self, step: SessionStep) -> bool:
        return self._live_from == inf or (step.ended or inf) < self._live_from

    def inside(self, call: SessionStep) -> list[SessionStep]:
        """The steps that were taken inside a call, which an offline one does not take again."""
        found = [it for it in self._steps if it.parent == call.position]
        for step in found:
            self._unused.pop(step.position, None)
        return found

    def _parting(self, expected: SessionStep | None, name: str, asked: str) -> Diverged:
        was = (
            f"{expected.name}\n{expected.input or '(erased)' * (expected.input is None)}"
            if expected
            else ""
        )
        lines = list(changes(_by_item(was), _by_item(f"{name}\n{asked}")))[:_DIFF_LINES]
        place = f"step #{expected.position} of" if expected else "the end of"
        advice = f"live_from={expected.position}" if expected else "live_from"
        return Diverged(
            "diverged",
            f"The re-run parts from {place} {self._session}. With {advice} it would go on live.\n"
            "- recorded, + asked now\n" + "\n".join(it[:_DIFF_CHARS] for it in lines),
        )


def _is_same(recorded: str | None, asked: str) -> bool:
    """The order of an object's keys aside."""

    def values(text: str) -> Iterator[object]:
        for line in text.splitlines():
            name, _, value = line.partition(": ")
            try:
                yield name, json.loads(value) if value.startswith(("{", "[")) else value
            except ValueError:
                yield line

    is_alike = recorded is not None and len(recorded) == len(asked)
    return recorded == asked or (is_alike and [*values(recorded or "")] == [*values(asked)])


def _by_item(text: str) -> str:
    """A list of messages is one line of JSON, in which a difference would be hard to find."""
    return text.replace("}, {", "},\n  {")
