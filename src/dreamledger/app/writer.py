"""The write path: take the lock, catch up, decide, seal, insert, release."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from dreamledger.app.context import Context
from dreamledger.app.operation import A, Decision, R
from dreamledger.app.times import parse_time
from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.arguments import Arguments
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.events import KeyUsed, LedgerCreated, TextErased
from dreamledger.domain.ledger.record import FORMAT, Draft, Entry, Key, Occasion, Seal
from dreamledger.projections.state import CATALOG
from dreamledger.replay.history import command_ending_at

_encode = msgspec.json.Encoder().encode
# Sorted and without defaults, so that a later release with more arguments still knows a retry.
_encode_request = msgspec.json.Encoder(order="sorted").encode


class Outcome(NamedTuple):
    entries: Sequence[Entry]
    repeated: bool = False


class Writer:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._ports = context.ports
        self._live = context.live

    def run(self, op: str, decision: Decision[A, Any], arguments: A) -> Outcome:
        """Decides one command and records its events, unless its key has been used."""
        self.create()
        key_hash = arguments.key and chain.key_hash(arguments.key)
        if key_hash and (end := self._live.state.keys.find(key_hash)):
            return Outcome(self._first_time(op, arguments, end), repeated=True)
        recorded = self._now()
        time = arguments.time
        occasion = self._occasion(parse_time("time", time, None) if time else recorded)
        drafts = decision.decide(self._context, arguments, occasion)
        if not key_hash:
            return Outcome(self._record(drafts, occasion, recorded))
        request = key_hash, op, _encode_request(arguments)
        return Outcome(self._record(drafts or [Draft(KeyUsed())], occasion, recorded, request))

    def create(self) -> None:
        if not self._live.position:
            now = self._now()
            self._record([Draft(LedgerCreated(self.new_ledger_id()))], self._occasion(now), now)

    def new_ledger_id(self) -> str:
        return self._ports.entropy(8).hex()

    def _now(self) -> datetime:
        now, last = self._ports.clock(), self._live.last
        if last is None:
            return now
        if last.more:
            raise chain.Broken.at(last.position + 1, "is missing: the ledger ends inside a command")
        return max(now, last.recorded)

    def _occasion(self, now: datetime) -> Occasion:
        command = self._ports.entropy(5).hex()
        return Occasion(self._context.role, now, command, self._live.position + 1)

    def _record(
        self,
        drafts: Sequence[Draft],
        occasion: Occasion,
        recorded: datetime,
        request: tuple[str, str, bytes] | None = None,
    ) -> list[Entry]:
        live, store, entropy = self._live, self._ports.store, self._ports.entropy
        parts = [chain.text_part(d.texts, entropy(16).hex()) if d.texts else b"" for d in drafts]
        key = request and Key(request[0], request[1], chain.request_hash(request[2], parts))
        entries: list[Entry] = []
        for draft, part in zip(drafts, parts, strict=True):
            more = len(entries) + 1 < len(drafts)
            seal = Seal(
                format=FORMAT,
                position=live.position + 1,
                prev=live.hash,
                type=draft.event.wire,
                version=draft.event.version,
                command=occasion.command,
                more=more,
                role=occasion.role,
                session=draft.session,
                audience=draft.audience,
                causes=draft.causes,
                recorded=recorded,
                happened=occasion.now,
                key=None if more else key,
                text=chain.text_hash(part) if part else None,
                data=msgspec.Raw(_encode(draft.event)),
            )
            row = chain.close(seal, part)
            # The state is evolved from the bytes, as replay will read them, never from the draft.
            seal, hash, part = chain.unseal(seal.position, row[2])
            entries.append(Entry(seal, CATALOG.decode(seal), hash, part))
            store.append((row,))
            live.apply(entries[-1])
            if isinstance(draft.event, TextErased):
                store.drop_texts(draft.event.positions)
        return entries

    def _first_time(self, op: str, arguments: Arguments, end: int) -> list[Entry]:
        entries = command_ending_at(self._ports.store, end)
        key = entries[-1].seal.key
        erased = any(entry.seal.text and not entry.text_part for entry in entries)
        request = chain.request_hash(_encode_request(arguments), (e.text_part for e in entries))
        if key and key.op == op and (erased or key.request == request):
            return entries
        raise Refused(
            "key_conflict",
            f"The key {quoted(arguments.key or '')} was used at #{entries[0].seal.position}"
            " for different content. Send the same operation again, or use a new key.",
        )


@contextmanager
def writing(context: Context) -> Iterator[Writer]:
    """All that the writer records is committed together at the end, or none of it."""
    live, store = context.live, context.ports.store
    with store.lock():
        live.refresh()
        context.stand_at(live.position, live.state)
        with live.tentatively(), store.transaction():
            yield Writer(context)


def commit(context: Context, op: str, decision: Decision[A, R], arguments: A) -> R:
    with writing(context) as writer:
        entries, repeated = writer.run(op, decision, arguments)
        live = context.live
        end = entries[-1].seal.position if repeated else live.position
        context.stand_at(end, live.state if end == live.position else live.timeline.state_at(end))
        # Built before the commit: nothing may fail between storing a command and answering it.
        return decision.reply(context, entries)
