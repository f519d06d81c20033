"""The ledger as an eventsourcing recorder, for programs that follow it."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import Any
from uuid import UUID

from eventsourcing.persistence import (
    ApplicationRecorder,
    Notification,
    ProgrammingError,
    StoredEvent,
    Subscription,
)

from dreamledger.adapters.store.recorder import SEQUENCE
from dreamledger.engine.execute import Engine
from dreamledger.replay.history import END, History, rows, rows_backwards

_POLL_SECONDS, _AT_ONCE = 0.1, 500


class Recorder(ApplicationRecorder):
    """A notification's id is its position, its topic its type, and its state the whole record."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        raise ProgrammingError("This recorder only reads. Events are written by operations.")

    def max_notification_id(self) -> int | None:
        return self._engine.read(lambda history: history.head().position) or None

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> list[Notification]:
        after = max((start or 0) - inclusive_of_start, 0)

        def select(history: History) -> list[Notification]:
            found = rows(history, after, _end(history, stop))
            wanted = islice((it for it in found if not topics or it[1] in topics), limit)
            return [Notification(SEQUENCE, *it, id=it[0]) for it in wanted]

        return self._engine.read(select)

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[StoredEvent]:
        def select(history: History) -> list[StoredEvent]:
            end = _end(history, lte)
            found = rows_backwards(history, end, gt or 0) if desc else rows(history, gt or 0, end)
            return [StoredEvent(SEQUENCE, *it) for it in islice(found, limit)]

        return self._engine.read(select) if originator_id == SEQUENCE else []

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> _Polling:
        return _Polling(self, gt, topics)


def _end(history: History, wanted: int | None) -> int:
    return min(history.head().position, END if wanted is None else wanted)


class _Polling(Subscription[Recorder]):
    def __init__(self, recorder: Recorder, gt: int | None, topics: Sequence[str]) -> None:
        super().__init__(recorder, gt, topics)
        self._waiting, self._after = deque[Notification](), gt or 0

    def __next__(self) -> Notification:
        while not self._has_been_stopped:
            if self._waiting:
                return self._waiting.popleft()
            found = self._recorder.select_notifications(self._after + 1, _AT_ONCE)
            self._after += len(found)
            self._waiting += (it for it in found if not self._topics or it.topic in self._topics)
            time.sleep(0 if found else _POLL_SECONDS)
        raise StopIteration
