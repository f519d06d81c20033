"""The write path: take the lock, catch up, decide, seal, insert, release."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Raw

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.arguments import Arguments
from dreamledger.domain.ledger.chain import Anchor
from dreamledger.domain.ledger.errors import Refused, StorageError, quoted
from dreamledger.domain.ledger.events import KeyUsed, LedgerCreated, TextErased
from dreamledger.domain.ledger.record import FORMAT, CommandContext, Draft, Entry, Key, Seal
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.ledger.times import parse_time
from dreamledger.engine import kept_anchors
from dreamledger.engine.context import Context
from dreamledger.engine.operations import A, R, Write
from dreamledger.engine.ports import CacheLost
from dreamledger.replay.history import command_ending_at

_encode = msgspec.json.Encoder().encode
# Sorted and without defaults, so that a later release with more arguments still knows a retry.
_encode_request = msgspec.json.Encoder(order="sorted").encode

Outcome = tuple[Sequence[Entry], bool]
"""A command's events, and whether they were there already."""


class Writer:
    def __init__(self, context: Context[Any]) -> None:
        self._context = context
        self._ports = context.ports
        self._live, self._schema = context.live, context.schema
        self._random = _random_hex(context.ports.entropy)
        self._key_hashes: dict[str, str] = {}
        self._used: dict[str, int] = {}
        self.afterwards: set[Callable[[Context[Any]], None]] = set()

    def expect(self, keys: Iterable[str]) -> None:
        """Looks up the keys of the coming commands together, which is cheaper than one by one."""
        self._key_hashes = {key: chain.key_hash(key) for key in keys}
        self._used = dict(self._live.state.keys.find_all(list(self._key_hashes.values())))

    def used_at(self, key: str) -> int | None:
        """The end of the command that used one of the expected keys."""
        return self._used.get(self._key_hashes[key])

    def run(self, op: str, write: Write[A, Any], arguments: A) -> Outcome:
        """Decides one command and records its events, unless its key has been used."""
        live, key, time = self._live, arguments.key, arguments.time
        if not live.position:
            self.create()
        if key:
            if key not in self._key_hashes:
                self.expect([key])
            key_hash = self._key_hashes[key]
            if key_hash in self._used:
                return self._first_time(op, arguments, self._used[key_hash]), True
        for admit in () if write.unguarded else self._schema.guards:
            admit(live.state)
        if write.afterwards:
            self.afterwards.add(write.afterwards)
        recorded, call = self._begin(op, parse_time("time", time, None) if time else None)
        drafts: Sequence[Draft] = write.draft(self._context, arguments, call)
        for screen in self._schema.screens:
            drafts = screen(self._context, drafts, call)
        if not key:
            return self._record(drafts, call, recorded), False
        request = key_hash, op, _encode_request(arguments)
        entries = self._record(drafts or [Draft(KeyUsed())], call, recorded, request)
        self._used[key_hash] = live.position
        return entries, False

    def create(self) -> None:
        if not self._live.position:
            recorded, call = self._begin("", None)
            self._record([Draft(LedgerCreated(self.new_ledger_id()))], call, recorded)

    def new_ledger_id(self) -> str:
        return next(self._random)[:16]

    def _begin(self, op: str, happened: datetime | None) -> tuple[datetime, CommandContext]:
        """The time of recording, which never goes back even if the clock does, and the context."""
        recorded = now = self._ports.clock()
        last = self._live.last
        if last is not None:
            if last.more:
                raise chain.Broken.at(last.position + 1, "is missing from the end of a command")
            if recorded < last.recorded:
                recorded = last.recorded
        command, position = next(self._random)[:10], self._live.position + 1
        return recorded, CommandContext(self._context.role, happened or now, command, position, op)

    def _record(
        self,
        drafts: Sequence[Draft],
        call: CommandContext,
        recorded: datetime,
        request: tuple[str, str, bytes] | None = None,
    ) -> list[Entry]:
        live, store = self._live, self._ports.store
        parts: list[bytes] = []
        entries: list[Entry] = []
        for draft in drafts:
            event, position = draft.event, live.position + 1
            part = chain.text_part(draft.texts, next(self._random)) if draft.texts else b""
            parts.append(part)
            more, key = len(parts) < len(drafts), None
            if request and not more:
                key = Key(request[0], request[1], chain.request_hash(request[2], parts))
            seal = Seal(
                type=event.wire,
                version=event.version,
                format=FORMAT,
                position=position,
                prev=live.hash,
                command=call.command,
                role=call.role,
                recorded=recorded,
                happened=call.now,
                data=Raw(_encode(event)),
                more=more,
                session=draft.session,
                audience=draft.audience,
                causes=draft.causes,
                key=key,
                text=chain.text_hash(part) if part else None,
            )
            hash, record = chain.close(seal, part)
            # Structs do not validate when built, so the state is evolved from the decoded bytes.
            entry = Entry(seal, self._schema.decode_new(event, seal), hash, part)
            store.append((position, event.wire, record))
            live.apply(entry)
            entries.append(entry)
            if type(event) is TextErased:
                store.drop_texts(event.positions)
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


def _random_hex(entropy: Callable[[int], bytes]) -> Iterator[str]:
    """128 bits at a time, drawn in growing lots. Each writer has its own, so forks share none."""
    size = 32
    while True:
        yield from entropy(size).hex(" ", 16).split()
        size = min(2 * size, 4096)


@contextmanager
def writing(context: Context[Any], *, anew: bool = False) -> Iterator[Writer]:
    """All that the writer records is committed together at the end, or none of it.

    With `anew`, the history that this place held before is given up on purpose.
    """
    live, store = context.live, context.ports.store
    with store.lock():
        live.refresh()
        context.stand_at(live.position)
        start = live.position
        with live.tentatively(), store.transaction():
            yield (writer := Writer(context))
            head = Anchor(identity(live.state).id, live.position, live.hash)
        if head.length != start:
            (kept_anchors.restart if anew else kept_anchors.advance)(context.ports, head)
        for follow in writer.afterwards:
            follow(context)


def will_decide(context: Context[Any], arguments: Arguments) -> bool:
    """False for a retry, and if the command would not be admitted."""
    context.live.refresh()
    context.stand_at(context.live.position)
    try:
        for admit in context.schema.guards:
            admit(context.state)
    except Refused:
        return False
    return not context.has_used(arguments.key)


def commit(context: Context[Any], op: str, write: Write[A, R], arguments: A) -> R:
    comment = write.comment
    if write.prepare and will_decide(context, arguments):
        write = Write(write.prepare(context, arguments), write.reply)
    with writing(context) as writer:
        entries, repeated = writer.run(op, write, arguments)
        context.stand_at(entries[-1].seal.position if repeated else context.live.position)
        # Built before the commit: nothing may fail between storing a command and answering it.
        result = write.reply(context, entries)
    try:
        return comment(context, entries, result) if comment else result
    except CacheLost:  # Left to the engine, it would run the command a second time.
        context.live.forget()
    except StorageError:
        pass  # The command is stored, and must be answered.
    return result
