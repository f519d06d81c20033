"""A transcript's lines, whichever harness wrote them."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from dreamledger.adapters.importers import claude_code
from dreamledger.adapters.importers.turns import Conversation, Unknown, sound
from dreamledger.features.memory.ports import Said, Skipped

if TYPE_CHECKING:
    from dreamledger.adapters.importers.codex import Rollout

_HELD_BACK = 200


class Reader(Struct):
    talk: Conversation
    rollout: dict[str, Any] = {}
    """What Codex's reader remembers. It is loaded only for a rollout."""

    def read(self, path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[Said | Skipped]:
        """A model call stands where its first line does, with the tokens of its last."""
        waiting, calls = deque[Said | Skipped](), dict[str, Said]()

        def oldest() -> Said | Skipped:
            item = waiting.popleft()
            return calls.pop(item.key, item) if isinstance(item, Said) else item

        for item in self._items(path, lines):
            if isinstance(item, Said) and item.step and item.step.kind == "model":
                if first := calls.get(item.key):
                    calls[item.key] = replace(first, step=item.step)
                    continue
                calls[item.key] = item
            waiting.append(item)
            if len(waiting) > _HELD_BACK:
                yield oldest()
        while waiting:
            yield oldest()

    def _items(self, path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[Said | Skipped]:
        rollout, name = None, sound(str(path))
        for number, line in lines:
            place = f"{name}:{number}"
            for record in _records(line):
                if record is None:
                    yield Skipped("torn line", place)
                    continue
                try:
                    if "payload" in record:
                        rollout = rollout or self._rollout()
                        said = rollout.read(record, self.talk)
                    else:
                        said = claude_code.read(record, self.talk, path)
                except (Unknown, AttributeError, KeyError, TypeError, RecursionError):
                    yield Skipped("unknown record", place)
                else:
                    yield from (replace(it, transcript=name) for it in said)
        self.rollout = asdict(rollout) if rollout else self.rollout

    def _rollout(self) -> Rollout:
        from dreamledger.adapters.importers.codex import Rollout

        return Rollout(**self.rollout)


def reader_for(session: str) -> Reader:
    """`session` stands until the transcript names its own."""
    talk = Conversation()
    talk.enter(session, None)
    return Reader(talk)


def _records(line: str) -> Iterator[dict[str, object] | None]:
    """Two records may share a line, if a newline was lost. None stands for what is torn."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while at < len(line):
        try:
            record, at = decoder.raw_decode(line, at)
        except (ValueError, RecursionError):
            yield None
            return
        for each in record if isinstance(record, list) else [record]:
            yield each if isinstance(each, dict) else {}
        if not line.startswith("{", at) and not isinstance(record, dict):
            return
