"""The whole history at a glance, from a fixed number of samples."""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from itertools import pairwise

from msgspec import Struct

from dreamledger.domain.dream.state import DreamState
from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import Seal
from dreamledger.replay.history import History, record_at

_SAMPLES_A_BUCKET = 4


class Bucket(Struct, frozen=True):
    """`seconds` is how long its events took to happen, counting from the event before them."""

    start: int
    end: int
    time: datetime
    seconds: float
    domains: dict[str, int]


class SessionSpan(Struct, frozen=True):
    session: str
    start: int
    end: int


class DreamMark(Struct, frozen=True):
    id: str
    position: int
    changes: int


class Outline(Struct, frozen=True):
    """If `sampled`, `domains` counts samples, and short sessions may be missed.

    `dreams` has the last in each bucket, and is empty if damage keeps the state from being built.
    """

    length: int
    sampled: bool
    buckets: list[Bucket]
    sessions: list[SessionSpan]
    dreams: list[DreamMark]


def outline(
    history: History, state: DreamState | None, length: int, most: int, start: int = 0
) -> Outline:
    span = max(length - start, 0)
    count = min(most, span)
    edges = [start + span * n // count for n in range(count + 1)] if count else []
    buckets: list[Bucket] = []
    samples: list[Seal] = []
    for after, end in pairwise(edges):
        taken = min(_SAMPLES_A_BUCKET, end - after)
        seals = [_sample(history, after + (end - after) * n // taken) for n in range(1, taken + 1)]
        since, time = (samples[-1] if samples else seals[0]).happened, seals[-1].happened
        domains = Counter(seal.type.partition(".")[0] for seal in seals)
        seconds = abs((time - since).total_seconds())
        buckets.append(Bucket(after + 1, end, time, seconds, dict(domains)))
        samples += seals
    dreams = _dreams(state, buckets) if state else []
    return Outline(length, len(samples) < span, buckets, _sessions(samples), dreams)


def _sample(history: History, position: int) -> Seal:
    """Unchecked, so that a history that was tampered with can still be looked at."""
    for near in range(position, max(position - _SAMPLES_A_BUCKET, 0), -1):
        if seal := chain.peek(record_at(history, near)):
            return seal
    raise chain.Broken.at(position, "cannot be read")


def _sessions(samples: list[Seal]) -> list[SessionSpan]:
    """A span lasts until another session, or a dream, comes between."""
    spans: list[SessionSpan] = []
    current = dreaming = None
    for seal in samples:
        if seal.type.startswith("dream."):
            # What a dream draws from a session bears that session's name.
            current, dreaming = None, seal.command
        if seal.session is None or seal.command == dreaming:
            continue
        start = spans.pop().start if seal.session == current else seal.position
        spans.append(SessionSpan(seal.session, start, seal.position))
        current = seal.session
    return spans


def _dreams(state: DreamState, buckets: list[Bucket]) -> list[DreamMark]:
    marks: list[DreamMark] = []
    for bucket in reversed(buckets):
        if marks and marks[-1].position <= bucket.end:
            continue
        found = next(state.dreams.scan(bucket.end, reverse=True), None)
        if found is None:
            break
        marks.append(DreamMark(found[1].id, found[0], found[1].changes))
    return marks[::-1]
