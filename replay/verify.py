"""Checking the chain, and checking it against anchors. docs/format.md gives the rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise

import msgspec

from dreamledger.domain.ledger import chain, limits
from dreamledger.domain.ledger.chain import Anchor, Block, Row
from dreamledger.domain.ledger.errors import REMEDY, StorageError, quoted
from dreamledger.domain.ledger.events import LedgerCreated, LedgerForked, TextErased
from dreamledger.domain.ledger.record import FORMAT, Seal
from dreamledger.projections.ledger import Reached
from dreamledger.replay.history import BLOCK, END, History, unwatched


class Problem(msgspec.Struct, frozen=True):
    position: int
    code: str
    message: str


class Verification(msgspec.Struct, frozen=True, kw_only=True):
    """`intact` is about the chain. `anchored` is about the anchors, and null if there is none.

    `kept_anchor` is the length of the anchor that was kept unasked.
    """

    ok: bool
    ledger: str
    length: int
    head: str
    intact: bool
    first_bad: int | None
    problem_count: int
    problems: list[Problem]
    anchored: bool | None
    anchor_problems: list[Problem]
    kept_anchor: int | None = None
    remedy: str | None = None

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.ledger, self.length, self.head)


class _Bookkeeping(msgspec.Struct):
    """The only event fields that a verifier reads. They keep their meaning in every version."""

    ledger: str = ""
    positions: tuple[int, ...] = ()


_REMEDY_FOR_LOSS = (
    "`dreamledger restore DIR` puts a backup in its place. To go on as it is,"
    " `dreamledger reanchor` records the loss."
)
_BOOKKEEPING = {LedgerCreated.wire, LedgerForked.wire, TextErased.wire}


class Verifier:
    """Takes rows in order. It goes on after a problem, so that one pass finds them all."""

    def __init__(self, anchors: Sequence[Anchor] = (), kept: Sequence[Anchor] = ()) -> None:
        self._anchors, self._kept = anchors, kept
        self._anchored_hashes = {anchor.length: "" for anchor in (*anchors, *kept)}
        self.problems: list[Problem] = []
        self._count = 0
        self._ledger = ""
        self._length = 0
        self._head = chain.ORIGIN
        self._last: Seal | None = None
        self._missing: set[int] = set()
        self._unread: set[int] = set()
        self.erased: dict[int, int] = {}
        """From each erased position to the position of its erasure."""

    def passing(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Checks rows on their way to somewhere else."""
        for row in rows:
            self.check(*row)
            yield row

    def check_all(self, history: History, reached: Reached = unwatched) -> None:
        try:
            while True:
                after = self._length
                if not ((block := history.block(after, BLOCK)) and self._pass_sound(block)):
                    page = history.page(after, END)[:BLOCK]
                    if not page:
                        return
                    for row in page:
                        self.check(*row)
                reached(self._length)
        except StorageError as error:
            if error.code != "damaged":
                raise
            self._report(self._length + 1, "unreadable", error.message.removesuffix(f" {REMEDY}"))
            self._last = None

    def _pass_sound(self, block: Block) -> bool:
        """`check` for a whole block, if it has nothing to report and no books to keep."""
        last, after, parts = self._last, self._length, block.text_parts
        if (
            last is None
            or not _BOOKKEEPING.isdisjoint(block.types)
            or any(0 < length - after <= len(parts) for length in self._anchored_hashes)
        ):
            return False
        try:
            seals = list(map(chain.decode_seal, block.sealed))
        except (ValueError, RecursionError):
            return False
        hashes = chain.linked_hashes(block, seals, after, self._head)
        times = [last.recorded] + [seal.recorded for seal in seals]
        texts = [seal.text for seal in seals]
        if (
            hashes is None
            or [seal.type for seal in seals] != block.types
            or {seal.format for seal in seals} != {FORMAT}
            or times != sorted(times)
            or [
                it
                for it, then in pairwise([last, *seals])
                if it.more and it.command != then.command
            ]
            or list(compress(texts, parts)) != chain.hashes(chain.TEXT, filter(None, parts))
        ):
            return False
        if texts.count(None) != parts.count(b""):
            self._missing.update(
                seal.position
                for seal, part in zip(seals, parts, strict=True)
                if seal.text is not None and not part
            )
        self._last, self._head, self._length = seals[-1], hashes[-1], seals[-1].position
        return True

    def check(self, position: int, type: str, record: bytes) -> None:
        if position != self._length + 1:
            self._gap(position)
        stored, sealed, text_part = chain.split(record)
        hash, seal = chain.seal_hash(sealed), chain.peek(record)
        if hash.encode() != stored:
            self._report(position, "edited", "The sealed part does not match its hash.")
            seal = None
        elif (format := chain.format_of(sealed, seal)) != FORMAT:
            raise chain.too_new(f"Event #{position} is in record format {format}")
        elif seal is None or len(record) != len(stored) + len(sealed) + len(text_part) + 2:
            self._report(position, "unreadable", "The record is not in the format.")
        elif seal.position != position:
            self._report(position, "misplaced", f"The event here was sealed as #{seal.position}.")
            seal = None
        else:
            self._check_links(seal, type)
        if seal is None:
            self._unread.add(position)
        elif not text_part:
            if seal.text is not None:
                self._missing.add(position)
        elif chain.text_hash(text_part) != seal.text:
            self._report(position, "text_edited", "The text does not match its sealed hash.")
        if position in self._anchored_hashes:
            self._anchored_hashes[position] = hash
        self._length, self._head, self._last = position, hash, seal

    def _gap(self, position: int) -> None:
        first = self._length + 1
        if position < first:
            self._report(position, "misplaced", f"This stands where #{first} should.")
        elif position == first + 1:
            self._report(first, "missing", "The event is missing.")
        else:
            self._report(first, "missing", f"The events from here to #{position - 1} are missing.")
        self._last = None

    def _check_links(self, seal: Seal, type: str) -> None:
        position, last = seal.position, self._last
        if seal.type != type:
            self._report(position, "edited", f"Stored as {quoted(type)}, sealed as {seal.type}.")
        if seal.prev != self._head and (last or position == 1):
            before = (
                f"#{position - 1}, so that event or this one was replaced" if last else "the origin"
            )
            self._report(position, "unlinked", f"It does not follow {before}.")
        elif last and seal.recorded < last.recorded:
            self._report(position, "out_of_time", "It was recorded before the event it follows.")
        elif last and last.more and last.command != seal.command:
            self._report(position, "unfinished", "The command before it has no end.")
        if seal.type in _BOOKKEEPING:
            self._keep_books(seal)

    def _keep_books(self, seal: Seal) -> None:
        try:
            books = msgspec.json.decode(seal.data, type=_Bookkeeping)
        except ValueError:
            self._report(seal.position, "unreadable", f"It is not a valid {seal.type}.")
            return
        self._ledger = books.ledger or self._ledger
        for position in books.positions:
            if position in self._missing:
                self._missing.remove(position)
            elif position not in self.erased and position not in self._unread:
                message = f"Event #{seal.position} erased its text, yet it does not stand erased."
                self._report(position, "text_restored", message)
            self.erased.setdefault(position, seal.position)

    def _report(self, position: int, code: str, message: str) -> None:
        self._count += 1
        self.problems.append(Problem(position, code, message))
        if len(self.problems) > 2 * limits.PROBLEMS:
            self._keep_earliest()

    def _keep_earliest(self) -> None:
        self.problems.sort(key=lambda problem: problem.position)
        del self.problems[limits.PROBLEMS :]

    def result(self) -> Verification:
        while self._missing:
            message = "Its text is gone, and no event erased it."
            self._report(self._missing.pop(), "text_missing", message)
        if self._last and self._last.more:
            self._report(self._length + 1, "unfinished", "The ledger ends inside a command.")
            self._last = None
        self._keep_earliest()
        unanchored = [found for each in self._anchors if (found := self._against(each))]
        gone = [found for each in self._kept if (found := self._against_kept(each))]
        unanchored += gone
        return Verification(
            ok=not self._count and not unanchored,
            ledger=self._ledger,
            length=self._length,
            head=self._head,
            intact=not self._count,
            first_bad=self.problems[0].position if self.problems else None,
            problem_count=self._count,
            problems=self.problems,
            anchored=not unanchored if self._anchored_hashes else None,
            anchor_problems=unanchored,
            kept_anchor=self._kept[-1].length if self._kept else None,
            remedy=REMEDY if self._count else _REMEDY_FOR_LOSS if gone else None,
        )

    def _against_kept(self, anchor: Anchor) -> Problem | None:
        if self._length < anchor.length:
            message = (
                f"Truncated: {anchor.length:,} events were written here, and the ledger ends at"
                f" #{self._length}."
            )
            return Problem(self._length + 1, "truncated", message)
        if self._anchored_hashes[anchor.length] != anchor.head:
            message = (
                "Another event was written here. History was rewritten, or cut off and carried on."
            )
            return Problem(anchor.length, "rewritten", message)
        return None

    def _against(self, anchor: Anchor) -> Problem | None:
        if self._ledger and anchor.ledger != self._ledger:
            message = f"The anchor is of ledger {anchor.ledger}, and this is {self._ledger}."
            return Problem(1, "other_ledger", message)
        if self._length < anchor.length:
            message = (
                f"Truncated: the anchor has {anchor.length} events, the ledger {self._length}."
            )
            return Problem(self._length + 1, "truncated", message)
        if self._anchored_hashes[anchor.length] != anchor.head:
            message = "History was rewritten at or before this event: its hash is not the anchor's."
            return Problem(anchor.length, "rewritten", message)
        return None
