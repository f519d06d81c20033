"""The sentences of a turn that are the speaker's own prose: not code, logs or quotation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dreamledger.domain.language.sentences import sentences

SENTENCE_CHARS = 300
"""A longer sentence is not a statement anyone wants in a brief."""

_LINE = re.compile(r"[^\n]*\n?")
_BULLET = re.compile(r" {0,3}(?:[-*•]|\d{1,2}[.)]) +")
_TAG = re.compile(r"<([A-Za-z][\w-]{0,40})(?: [^<>\n]{0,200})?>")
_NOT_PROSE = re.compile(
    r"""[>#$|{}\[+@<]|//|/\*|--|\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d:\d\d|E\s\s
    |(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAILED|PASSED|Traceback|error|warning|fatal|hint)\b
    |[\w.]{0,60}(?:Error|Exception|Warning):
    |(?:def|class|import|from|return|const|let|var)\s\w+\W*(?:[(=:]|import|$)""",
    re.VERBOSE,
)
_INTRODUCES = re.compile(
    r"""(?ix)\b(?:says?|said|wrote|writes|reads|sent|replied|following|below|here(?:'s|\ is|\ are)
    |this|these|output|logs?|error|e-?mail|message|article|example|translate|summari[sz]e|proofread
    |rewrite|review|draft|options?|could|suggest\w*)\b"""
)
_OWN_LIST = re.compile(r"(?i)\b(?:remember|rules|conventions|preferences|about me|keep in mind)\b")
_CAPTION = re.compile(r"\[(?:image|photo|shares)\b[^\[\]]{0,400}\]")


def own_sentences(text: str) -> Iterator[str]:
    """Each is an exact substring of `text`."""
    for line in _own_lines(text):
        quoting = False
        for part in _CAPTION.split(line):
            for sentence in sentences(part, wrapped=True):
                marks = sentence.count('"') + sentence.count("“") + sentence.count("”")
                if not quoting and marks % 2 == 0 and len(sentence) <= SENTENCE_CHARS:
                    yield sentence
                quoting ^= marks % 2 == 1


def _own_lines(text: str) -> Iterator[str]:
    closer = ""
    held = ""
    for found in _LINE.finditer(text):
        line = found[0].strip()
        wrapped = held and line[:1].islower() and not _NOT_PROSE.match(line)
        if held and not wrapped:
            yield held
        unfinished, held = held, ""
        if closer:
            closer = "" if closer in line else closer
        elif line.startswith(("```", "~~~", '"""')):
            closer = "" if line[:3] in line[3:] else line[:3]
        elif tag := _TAG.match(line):
            closer = "" if f"</{tag[1]}>" in line else f"</{tag[1]}>"
        elif line and not found[0].startswith(("    ", "\t")) and not _NOT_PROSE.match(line):
            bullet = _BULLET.match(line)
            line = line[bullet.end() :] if bullet else line
            if wrapped and len(unfinished) < 10 * SENTENCE_CHARS:
                line = f"{unfinished}{_gap_before(text, found.start())}{found[0].rstrip()}"
            pasted = _pasted_from(line)
            if pasted is not None:
                yield line[:pasted]
                if not _fence_follows(text, found.end()):
                    return  # Nothing marks where the pasted text ends.
            elif len(line) > 50 and (line[-1].isalnum() or line[-1] == ","):
                held = line  # It may be wrapped, and half a sentence can mean the opposite.
            else:
                yield line
    if held:
        yield held


def _gap_before(text: str, at: int) -> str:
    start = at
    while text[start - 1].isspace():
        start -= 1
    return text[start:at]


def _pasted_from(line: str) -> int | None:
    """Where the sentence begins that hands over to someone else's words, as in "Ana wrote:"."""
    colon = len(line) - 1 if line.endswith(":") else line.find(": ")
    if colon < 0:
        return None
    start = max(line.rfind(mark, 0, colon) for mark in (". ", "! ", "? ")) + 1
    lead = line[max(start, colon - SENTENCE_CHARS) : colon]
    return start if _INTRODUCES.search(lead) and not _OWN_LIST.search(lead) else None


def _fence_follows(text: str, at: int) -> bool:
    return text[at : at + 20].lstrip().startswith(("```", "~~~", '"""', ">", "<"))
