"""The state at the head of the ledger: a snapshot, and the few events since."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic

from dreamledger.domain.ledger.record import Entry, Seal
from dreamledger.domain.ledger.schema import S_co
from dreamledger.domain.ledger.shelf import Overlay
from dreamledger.engine.ports import Ports
from dreamledger.replay.history import END, Checkpoint, entries, hash_at, seal_at
from dreamledger.replay.timeline import Timeline

SNAPSHOT_EVERY = 200
"""Events between snapshots, and so about the most that a command replays."""


class Live(Generic[S_co]):
    def __init__(self, ports: Ports) -> None:
        self._ports = ports
        self.timeline: Timeline[S_co] = Timeline(ports.store, ports.snapshots)
        self._start_from(Checkpoint())

    def _start_from(self, snapshot: Checkpoint) -> None:
        self.state = self.timeline.state_of(snapshot)
        self.kept: dict[str, Any] = {}
        """What features have worked out from this state, to use again while it lasts."""
        self.position, self.hash = self._base = snapshot
        self.last: Seal | None = None
        self._next_snapshot = (snapshot.position // SNAPSHOT_EVERY + 1) * SNAPSHOT_EVERY

    def forget(self) -> None:
        self._ports.snapshots.rollback()
        self._start_from(Checkpoint())

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Events applied inside are forgotten, with their snapshots, if it fails."""
        before = self.position
        try:
            yield
        except BaseException:
            if self.position != before:
                self.forget()
            raise
        if not self._ports.snapshots.commit():
            self.forget()

    def refresh(self, upto: int = END) -> None:
        """Catches up with what is committed, unless the snapshots already reach past `upto`."""
        while True:
            with self.tentatively():
                self.catch_up(upto)
                reached = self.position
            if self.position == reached:
                return

    def catch_up(self, upto: int = END) -> None:
        store, snapshots = self._ports.store, self._ports.snapshots
        if snapshots.replaced():
            self.forget()
        if self.position and store.head() == (self.position, self.hash):
            return
        snapshot = snapshots.nearest(END)
        if hash_at(store, snapshot.position) != snapshot.hash:
            snapshots.discard()
            self._start_from(Checkpoint())
        elif snapshot.position > self.position or hash_at(store, self.position) != self.hash:
            self._start_from(snapshot)
        if self.position > upto:
            return
        start, end = self.position, store.head().position
        with self._ports.progress("Catching up", end - start) as reached:
            for entry in entries(store, start, end, self.hash, lambda at: reached(at - start)):
                self.apply(entry)
        if self.last is None and self.position:
            self.last = seal_at(store, self.position)

    def apply(self, entry: Entry) -> None:
        """The one path by which events reach the live state, as they are written or read."""
        seal = entry.seal
        self.position, self.hash, self.last = seal.position, entry.hash, seal
        self.state.evolve(entry.event, entry.seal)
        if seal.key:
            self.state.keys[seal.key.hash] = seal.position
        if seal.position >= self._next_snapshot and not seal.more:
            self._snapshot()

    def _snapshot(self) -> None:
        # Every process picks the same positions, so whoever comes first saves for all.
        self._next_snapshot = (self.position // SNAPSHOT_EVERY + 1) * SNAPSHOT_EVERY
        snapshots, snapshot = self._ports.snapshots, Checkpoint(self.position, self.hash)
        if snapshots.save(snapshot, self._base, self.state.shelves):
            self._base = snapshot
            for name, shelf in self.state.shelves.items():
                assert isinstance(shelf, Overlay)
                if shelf:  # One that has not changed keeps what it has read.
                    shelf.beneath = snapshots.shelf(name, snapshot.position)
                    shelf.clear()
