"""What a person wrote in a message, without what they pasted or quoted."""

from __future__ import annotations

import re
from collections.abc import Iterator

GAP = "…"
"""Stands, on a line of its own, where something was left out."""

_READ_CHARS = 50_000
_FENCE = re.compile(r"```|~~~|\"\"\"")
_TAG = re.compile(r"<([A-Za-z][\w-]{0,40})(?: [^<>\n]{0,200})?>")
_MACHINE = re.compile(
    r"""[$|{}]|\[(?!Image|\ \])|[+-]{3}|//|/\*|@@|={2}|[✖⨯⚠❌│╭╰]|\d{4}-\d\d-\d\d[T ]\d
        |\d\d:\d\d:\d\d
    | (?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAILED|FAIL|PASSED|Traceback|npm\ (?:ERR|warn))\b
    | (?:[Ee]rror|[Ww]arning|fatal|hint|panic|remote|usage)(?:\[\w+\])?: | \S{1,80}[%$>]\ \w
    | [\w.]{0,60}(?:Error|Exception|Warning)\b[:(] | \S{1,200}:\d+:\d*
    | (?:def|class|import|from|return|const|let|var|func)\s[\w{]\S*\W*(?:[(=:]|import|\w+\ \}|$)""",
    re.VERBOSE,
)
_A_TEXT = r"""(?:e-?mails?|messages?|articles?|text|guide|docs?|documentation|page|comments?|ticket
    |post|thread|readme|review|feedback|letter|notes|transcript|policy|prompt|spec|reply|response)"""
# All that follows one of these may be someone else's.
_ATTRIBUTION = re.compile(
    rf"""(?ix) \b(?:says?|said|wrote|writes|reads|sent|replied|states|pasted?|forwarded|translate
        |summari[sz]e|proofread|rewrite|{_A_TEXT})\b [^:.,!?\n]{{0,60}} :(?=\s|\Z)
    | \b(?:this|these|following|here['’]?s|here\ (?:is|are))
    \ (?:\S+\ ){{0,3}}?{_A_TEXT}\b[^.!:\n]{{0,60}}\Z
    | \bfrom\ [\w.@-]+:\Z | \Afrom\ (?:the\ )?(?:\S+\ ){{0,2}}{_A_TEXT}\ [-–—]
    | \b(?:got|received|found|copied)\ this\ from\b.{{0,60}}\Z"""
)
_A_LETTER = re.compile(
    r"(?i)(?:from|subject|sent|to|cc):\ \S|(?:hi|hello|dear|hey)\ (?!claude|codex)[\w .]{1,30},\Z"
    r"|-+\ ?(?:original|forwarded)|on\ .{5,80}\ wrote:"
)
_OWN_LIST = re.compile(
    r"(?i)\b(?:my|our) (?:\w+ )?(?:rules|conventions|preferences)|\bI (?:said|say)\b"
)
_SHOWS_OUTPUT = re.compile(r"(?i)\b(?:errors?|output|logs?|shows|this|failed|warnings?):(?=\s|\Z)")
_QUOTATION = re.compile(r'["“](?:[^\s"“”]{1,80}\s+){4,}[^"“”]{0,80}["”]')


def own_words(text: str) -> str:
    """Each line is a part of a line of `text`."""
    kept: list[str] = []
    for line in _lines(_QUOTATION.sub(f"\n{GAP}\n", text[:_READ_CHARS])):
        if line != GAP or kept[-1:] != [GAP]:
            kept.append(line)
    return "\n".join(kept).strip()


def _lines(text: str) -> Iterator[str]:
    closer, in_output = "", False
    lines = text.splitlines()
    for at, raw in enumerate(lines):
        line = raw.strip().removesuffix("\\").strip()
        if closer:
            closer = "" if closer in line else closer
        elif fence := _FENCE.search(line):
            closer = "" if fence[0][:2] in line[fence.end() :] else fence[0][:2]
            yield from filter(None, (line[: fence.start()].strip(), GAP))
        elif tag := _TAG.match(line):
            closer = "" if f"</{tag[1]}" in line else f"</{tag[1]}"
            yield GAP
        elif not line:
            in_output = False
            yield ""
        elif _A_LETTER.match(line):
            yield GAP
            return
        elif in_output or raw.startswith(("    ", "\t")) or _MACHINE.match(line.lstrip("-• ")):
            in_output = True  # What a program prints runs on to an empty line.
            yield GAP
        elif line.startswith(">"):
            yield GAP
        elif (lead := _ATTRIBUTION.search(line[:2000])) and not _OWN_LIST.search(line[:2000]):
            yield from (line[: lead.end()], GAP)
            following = "".join([line[lead.end() :], *lines[at + 1 : at + 4]]).lstrip()
            if not (lead.end() == len(line) and following.startswith(("```", "~~~", ">"))):
                return  # Nothing marks where the other's words end.
        elif lead := _SHOWS_OUTPUT.search(line):
            in_output = True
            yield from (line[: lead.end()], GAP)
        else:
            yield line
