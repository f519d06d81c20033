"""What a language model is asked about a tree, and which of its answers code accepts."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from dreamledger.domain.ledger.masking import masked
from dreamledger.projections.dream.questions import Asker
from dreamledger.projections.dream.trees.subjects import Subject
from dreamledger.projections.models import Model
from dreamledger.projections.trees import words
from dreamledger.projections.trees.corpus import Corpus
from dreamledger.projections.trees.home_search import Home, related

SUMMARY_CHARS = 400
_NAME_CHARS, _NAME_WORDS, _SHOWN_CHARS, _PLAUSIBLE = 50, 5, 1500, 0.2


class Choice(Struct):
    choice: int


class Heading(Struct):
    name: str


class Subsection(Struct):
    name: str
    notes: list[int]


class Division(Struct):
    sections: list[Subsection]


class Sameness(Struct):
    same: bool


class Digest(Struct):
    summary: str


def _line(text: str) -> str:
    return masked(" ".join("".join(c if c.isprintable() else " " for c in text).split()))


def choose(
    asker: Asker, stage: str, corpus: Corpus, row: int, homes: Sequence[Home]
) -> tuple[Home, str] | None:
    """A model may only pick among the homes that the scout found plausible."""
    homes = [it for it in homes if it.confidence >= _PLAUSIBLE and it.nearness >= related(corpus)]
    if not homes or not (model := asker.model(stage)):
        return None
    outline, read = corpus.outline, corpus.library.at
    summaries = outline.summaries()
    places = [
        {
            "number": number,
            "path": [read(outline.nodes[at].named).prose for at in outline.lineage(it.node)][5::-1],
            "summary": read(summaries[it.node].at).prose if it.node in summaries else "",
        }
        for number, it in enumerate(homes, 1)
    ]
    answer = asker.ask(
        model,
        "Choose the place where a person would file the note. Answer with its number, or with 0"
        " if it fits none or fits several equally.",
        {"note": corpus.rows[row].reading.prose[:_SHOWN_CHARS], "places": places},
        Choice,
    )
    if answer is None or not 0 < answer.choice <= len(homes):
        return None
    return homes[answer.choice - 1], model.name


def name(asker: Asker, model: Model, items: Sequence[str]) -> str | None:
    answer = asker.ask(
        model,
        "Name a folder for these items: one to three words for the subject that they share, in"
        " their language.",
        {"items": [words.clipped(it, 200) for it in items]},
        Heading,
    )
    return _as_a_name(answer.name) if answer else None


def _as_a_name(answer: str) -> str | None:
    said = _line(answer).strip(" .\"'#*")
    is_name = len(said) <= _NAME_CHARS and len(said.split()) <= _NAME_WORDS and words.terms(said)
    return said if is_name else None


def sections(
    asker: Asker, model: Model, corpus: Corpus, node: int, notes: Sequence[int], taken: set[str]
) -> list[Subject]:
    """Each has a new name, and two or more notes that no other has."""
    texts = [corpus.rows[corpus.row_of[at]].reading.prose for at in notes]
    shown = [{"number": n, "note": words.clipped(it, 300)} for n, it in enumerate(texts, 1)]
    answer = asker.ask(
        model,
        "If the notes of this branch are on two or more distinct subjects, give each subject a"
        " name of one to three words and the numbers of its notes. Otherwise give no sections.",
        {"branch": corpus.name(node), "notes": shown},
        Division,
    )
    found, free, taken = [], dict(enumerate(notes, 1)), set(taken)
    for it in answer.sections if answer else ():
        said, numbers = _as_a_name(it.name), sorted(free.keys() & it.notes)
        if said and words.name_key(said) not in taken and len(numbers) > 1:
            taken.add(words.name_key(said))
            found.append(Subject(said, [free.pop(n) for n in numbers], tuple(notes), 0.1))
    return found


def are_the_same(asker: Asker, model: Model, one: Sequence[str], other: Sequence[str]) -> bool:
    """Each is a folder's name, then some of what is in it."""
    folders = [
        {"name": it[0], "holds": [words.clipped(t, 200) for t in it[1:]]} for it in (one, other)
    ]
    answer = asker.ask(
        model,
        "Are these two folders duplicates, whose names mean the same? Related subjects are not.",
        folders,
        Sameness,
    )
    return bool(answer and answer.same)


def summary(
    asker: Asker,
    model: Model,
    name: str,
    within: str,
    parts: Sequence[str],
    perspective: str | None,
) -> str | None:
    """One that is mostly words of the model's own is taken for an invention.

    It is empty if the model finds that nothing bears on the perspective.
    """
    aim = (
        "Say what the section is for and what it holds, so that a reader can tell what to look for"
        " in it and what to file there."
        if perspective is None
        else "Say what matters in the section from the given perspective. If nothing in it bears on"
        " that, give an empty summary."
    )
    room = max(_SHOWN_CHARS * 2 // len(parts), 100)
    shown = {
        "section": name,
        "within": within,
        "contents": [words.clipped(it, room) for it in parts],
    }
    shown |= {"perspective": perspective} if perspective else {}
    answer = asker.ask(
        model, f"{aim} Write at most two sentences, and add no facts.", shown, Digest
    )
    said = words.clipped(_line(answer.summary), SUMMARY_CHARS) if answer else ""
    if perspective and answer and not said:
        return ""
    used = set(words.terms(said))
    if not perspective and len(parts) > 1 and any(used <= set(words.terms(it)) for it in parts):
        return None  # Small models copy out one part, and lose the rest.
    given = words.terms(" ".join([name, within, *parts, perspective or ""]))
    return said if len(used) > 1 and len(used.intersection(given)) >= len(used) / 3 else None
