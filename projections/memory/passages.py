"""Memories as the passages that the two indexes hold."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from dreamledger.domain.language.colours import uncoloured
from dreamledger.domain.language.inflections import languages_of, marked_stems
from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.vocabulary import MONTHS, WEEKDAYS
from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import Entry, Texts
from dreamledger.domain.memory import limits
from dreamledger.domain.memory.events import Layer, MemoryDerived, MemoryMoved, Source
from dreamledger.projections.memory.terms import VERSION as TERMS_VERSION
from dreamledger.projections.memory.terms import distinct_terms, index_terms
from dreamledger.projections.memory.turns import is_printed, makes_a_memory

SPANS_VERSION = 2
"""Raise this when a text would be cut in other places. Every memory is then embedded again."""
VERSION = SPANS_VERSION + TERMS_VERSION
"""The keyword index depends on both."""

PART_BITS = 16
"""A passage's id is its memory's position, shifted by so much, plus its number."""

_CHARS, _DENSE_CHARS, _OVERLAP = 900, 400, 40
_TOOL_CHARS = 7200
_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", " ")
_TIME_WORDS = re.compile(
    rf"""\b(?:yesterday|today|tonight|tomorrow|ago|last|next|recently|since|week(?:end)?s?|months?
    |years?|(?:{"|".join(WEEKDAYS)})s?|(?:19|20)\d\d|\d\d?(?::\d\d|\ ?[ap]m)
    |(?!may)(?:{"|".join(MONTHS)}))\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Passage(NamedTuple):
    """`terms` begins with the speaker's. Those from `asks` on are a question that ends the text.

    A `printed` one is long, and has each term once. The index gives back only those asked for.
    """

    id: int
    start: int
    end: int
    speaker: str
    source: Source
    happened: float
    terms: str
    asks: int
    dated: bool
    printed: bool


class Document(NamedTuple):
    """A memory's place and, when it is new, its passages. Turns of one `thread` are neighbours."""

    memory: int
    layer: Layer
    project: int
    thread: str | None = None
    passages: tuple[Passage, ...] = ()
    languages: Collection[str] = ()


class Embeddable(NamedTuple):
    id: int
    event: int
    project: int
    text: str


def spans(text: str, size: int | None = None) -> list[tuple[int, int]]:
    """Passages short enough for an embedding model to read whole, cut at the best break."""
    size = size or (_CHARS if len(text.encode()) < 1.5 * len(text) else _DENSE_CHARS)
    found, start = [], 0
    while len(text) - start > size:
        cuts = (text.rfind(mark, start + size // 2, start + size) for mark in _BREAKS)
        cut = next((cut + 1 for cut in cuts if cut > 0), None)
        found.append((start, cut or start + size))
        start = cut or start + size - _OVERLAP
    return [*found, (start, len(text))]


def _question_at_end(text: str) -> str:
    if not text.rstrip().endswith(("?", "？")):
        return ""
    start = len(text)
    for sentence in reversed(sentences(text)):
        if not sentence.rstrip("!").endswith(("?", "？")):
            break
        start = text.rindex(sentence, 0, start)
    return text[start:].rstrip()


def documents(entries: Iterable[Entry]) -> Iterator[Document]:
    for entry in entries:
        event, seal = entry.event, entry.seal
        if isinstance(event, MemoryMoved):
            yield Document(event.memory, event.layer, event.project or 0)
        elif makes_a_memory(event) and entry.text_part:
            texts = chain.read_texts(seal, entry.text_part)
            speaker = index_terms(texts.get("speaker", "")[:100])
            said = event.said if isinstance(event, MemoryDerived) else seal.happened
            text, printed = texts["text"], is_printed(entry)
            languages = [] if printed else languages_of(text[:_CHARS])
            passages = []
            for number, (start, end) in enumerate(spans(text, _TOOL_CHARS if printed else None)):
                words = uncoloured(text[start:end])
                if printed:
                    terms = _printed(words, speaker)
                else:
                    terms = _said(words, end == len(text), speaker, languages)
                id, who = (seal.position << PART_BITS) + number, " ".join(speaker)
                passages.append(
                    Passage(id, start, end, who, event.source, said.timestamp(), *terms, printed)
                )
            thread = None
            if seal.session and event.layer == "episodic":
                # Tools are kept apart, so that an answer follows its question.
                thread = f"{seal.session}\n{event.project}{seal.audience}{event.source == 'tool'}"
            yield Document(
                seal.position, event.layer, event.project or 0, thread, tuple(passages), languages
            )


def _said(
    text: str, is_last: bool, speaker: list[str], languages: list[str]
) -> tuple[str, int, bool]:
    question = _question_at_end(text) if is_last else ""
    statement = text.rstrip().removesuffix(question)
    told = speaker + index_terms(statement) + marked_stems(statement, languages)
    asked = index_terms(question) + marked_stems(question, languages) if question else []
    return " ".join(told + asked), len(told), bool(_TIME_WORDS.search(text))


def _printed(text: str, speaker: list[str]) -> tuple[str, int, bool]:
    terms = [*speaker, *distinct_terms(text).difference(speaker)]
    return " ".join(terms), len(terms), False


def best_part(text: str, terms: Collection[str]) -> str:
    """Of a printed passage, the part that has most of the terms."""
    parts = (uncoloured(text[start:end]) for start, end in spans(text))
    return max(parts, key=lambda part: len(distinct_terms(part).intersection(terms)))


def spoken(texts: Texts, start: int, end: int) -> str:
    """A passage as a model reads it: with its speaker's name."""
    text = texts["text"][start:end]
    return f"{texts['speaker']}: {text}" if "speaker" in texts else text


def embeddables(made: Entry, event: int, project: int | None) -> Iterator[Embeddable]:
    """The passages of the memory that an entry made, as of the event that put it in a project."""
    if not is_printed(made) and (texts := chain.read_texts(made.seal, made.text_part)):
        parts, most = list(enumerate(spans(texts["text"]))), limits.EMBEDDED_PASSAGES
        if len(parts) > most:
            del parts[most // 2 : -most // 2]
        for number, span in parts:
            id = (made.seal.position << PART_BITS) + number
            yield Embeddable(id, event, project or 0, spoken(texts, *span))
