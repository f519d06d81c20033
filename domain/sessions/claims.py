"""What a reply plainly says has happened. A plan, a question or a quotation says nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.sessions.shell import commands_in

Subject = Literal["test", "build", "file", "edit", "commit", "push"]
"""An `edit` names no file."""

CODE = (
    "c|cc|cjs|clj|cpp|cs|dart|erl|exs?|go|h|hpp|hs|java|jsx?|kt|lua|m|mjs|ml|php|pl|py|rb|rs|scala"
    "|svelte|swift|tsx?|vue|zig"
)
_FILE = rf"""(?:[\w@.~/\[\]-]*\w\.(?:{CODE}|cfg|conf|css|csv|gradle|html|ini|json|lock|mdx?|mod
    |proto|rst|scss|sh|sql|tf|toml|txt|xml|ya?ml)\b(?![.(]\w)
    | (?:[\w.-]+/)*(?:Dockerfile|Makefile|Gemfile|\.env(?:\.\w+)?|\.\w+ignore)\b)"""
_CHANGED = (
    "added|adjusted|bumped|changed|corrected|created|deleted|edited|fixed|implemented|modified"
    "|patched|refactored|removed|renamed|replaced|rewrote|rewritten|updated|wrote|written"
)
_SIGNS = rf"pass|green|succe|clean|build|compil|commit|push|✅|✓|{_CHANGED}"
_READ_CHARS, _SENTENCE_CHARS = 20_000, 600

_UNSAID = r"(?s)```.*?(?:```|\Z)|(?m:^\s*>[^\n]*)|\"[^\"\n]*\"|“[^”\n]*”"
# Before a claim's words, these make it none.
_DOUBT = r"""(?ix) n['’]t\b | ['’](?:ll|d)\b | \b(?:should|will|would|could|might|may|must|can
    |cannot|if|once|when|whenever|until|unless|whether|ensur\w+|sure|verify(?:ing)?|there
    |(?<!types\ )check(?:ing)?
    |confirm(?:ing)?|let|see|that|get(?:ting)?|mak(?:e|es|ing)|keep(?:ing)?|needs?|want|expect\w*
    |hop\w+|no|not|none|never|nothing|only|before|applied(?=,)
    |after(?!\ (?:the|this|my)\ (?:fix|change))|said|says?|report\w*|mention\w*|claim\w*
    |assum\w+|think|believe|likely|probably|why|how|because|since|you|your(?!\ tests)|they|goal
    |requires?
    |previously|earlier|already|some|most|other|remaining)\b"""
# So do these after them.
_NOT_NOW = r"""(?ix) \? | \A,\ then\b | \b(?:before|earlier|previously|yesterday|on\ (?:main
    |master)|if|unless
    |only\ (?:when|because|with)|according|for\ you|your\ (?:machine|end|side)
    |last\ (?:time|week|session)|by\ (?!\w+ing))\b"""
# And these, in the line that leads into a list.
_A_PLAN = r"""(?ix) ['’]ll\b | \b(?:plan|next|to-?do|criteria|should|will|would|needs?|before|when
    |once|if|says?|said|wrote|comment|description|message|template|checklist|propos\w+|suggest\w*
    |options?|draft|commits?|PR|log|history|diff|you)\b"""
_SO = r"""(?:\s+(?:are|is|were|was|now|all|still|also|both|have|has|been|continues?\ to|\(\S+\)
    |\d+(?:/\d+)?)|\s*[:|—–✅✓-])*\s*"""
_THEN = r"""(?=\s*(?:\Z|[^\w\s`]|(?:now|again|locally|with|without
    |in(?!\ an?\ (?!clean|fresh))|on|after|and|but|so|cleanly
    |clean|successfully|too|under|across|including|as|fine|except|apart
    |\d+(?!\ (?!of|out|test|time)[a-z]))\b))"""
_WELL = rf"(?:[✅✓]\s*)?(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful|[✅✓]){_THEN}"
_ALSO = r"(?:(?:,|,?\s+and)\s+(?:the\s+)?[\w-]+){0,3}"
# Said of oneself: at the start, as agents report, or after "I".
_OWN = r"(?:\A\W*(?:done\W+)?(?:also\s+)?|\bI(?:['’]ve|\ have)?\s+(?:(?:also|just|now|then)\s+)*)"
_AND_OWN = rf"{_OWN}(?:(?:{_CHANGED}|committed|staged)\b.{{0,200}}?(?:\band|,)\s+(?:then\s+)?)??"
_DONE_TO = r"""\b(?:changes?|fix|everything|it|work|all)(?:['’]s|\s+(?:is|are|has\ been|have\ been)
    |(?=\ staged|\ committed|\ pushed))\s+(?:now\s+|all\s+)*(?:\w+\ and\ )?"""
_GIT_OBJECT = r"""\b(?=\s*(?:\Z|[.:,!(`—]|as\ (?!soon|part|a\ )|(?:with|and|the|it|them|this
    |these|that|everything|all|both|only|to|on|in|locally|successfully)\b))"""
_ABOUT: dict[Subject, str] = {
    "test": r"(?i)(?:test|spec|suite|jest|all).*(?:pass|green|succe|[✅✓])|[✅✓].*test",
    "build": r"(?i)buil[dt]|compil",
    "commit": r"(?i)commit",
    "push": r"(?i)pushed",
    "file": r"\.[a-z]|file",
}
_SAYS: dict[Subject, str] = {
    "test": rf"""(?ix) \b(?:tests?|specs?|suite|test\ (?:run|cases)|pytest|jest|vitest|rspec)\b
        (?:\s+(?:in|for)\s+\S+)? {_ALSO}{_SO}{_WELL} | \ball\ \d+\ (?:now\ )?pass(?:ed)?{_THEN}
        | \A[✅✓]\s*tests\s*(?:\Z|\()""",
    "build": rf"""(?ix) \bbuilds?\b{_ALSO}{_SO}(?:{_WELL}|clean{_THEN})
        | \b(?:builds|compiles|built|compiled)\s+(?:cleanly|successfully|fine|without\ errors)
        | \b(?:it|everything|project|code|crate)\s+(?:now\s+|still\s+)?(?:builds|compiles)
          (?=\s*(?:\Z|[.,;!]|now|again|and))""",
    "commit": rf"(?ix) (?:{_AND_OWN}|{_DONE_TO})committed{_GIT_OBJECT} | \A\W*commit\ created",
    "push": rf"(?ix) (?:{_AND_OWN}|{_DONE_TO})pushed{_GIT_OBJECT}",
}
_NAMED = rf"`?(?P<file>{_FILE})"
_PART = r"(?:(?!\b(?:used|that|which|so|like|as|by|for|to|of|with)\b|link|refer)[^.;:,—(]){1,60}?"
_CHANGES = (
    rf"""{_AND_OWN}(?:{_CHANGED})\s+(?:(?:the|a|new|old|unused|file)\s+)*{_NAMED}
        (?!`?(?:['’]s|\s+(?:from|import|include|refer|as\b))|(?<=\w)`?\s+to\s+(?:the\s|`))""",
    rf"{_AND_OWN}(?:created|wrote)\s+an?\s+(?:(?!(?:for|of|in|to|from)\b)[\w-]+\s+){{1,3}}{_NAMED}",
    rf"{_AND_OWN}(?:{_CHANGED})\s+(?:`?{_FILE}`?(?:,|,?\ and)\ )+{_NAMED}",
    rf"{_AND_OWN}(?!fixed|corrected)(?:{_CHANGED})\s{_PART}\s(?:in|from)\s+{_NAMED}",
    rf"{_AND_OWN}added\s(?!.{{0,30}}(?:import|path|call|point)){_PART}\sto\s+{_NAMED}",
    rf"\A\W*{_NAMED}`?(?:\s*[:|—–-]\s*|\s+has\ (?:now\ )?been\s+)(?:{_CHANGED})\b",
)


class Claim(NamedTuple):
    subject: Subject
    sentence: str
    file: str = ""


def _may_claim(reply: str) -> bool:
    return bool(re.search(_SIGNS, reply, re.IGNORECASE))


def claims_in(reply: str) -> Iterator[Claim]:
    for sentence in _assertions(reply):
        plain = re.sub(r"`([^`]+)`", _what_it_runs, sentence)
        for subject, pattern in _SAYS.items():
            # A hook waits for this, and most of the patterns need not be compiled.
            if re.search(_ABOUT[subject], plain) and any(
                _is_asserted(plain, it) for it in re.finditer(pattern, plain)
            ):
                yield Claim(subject, sentence)
        if not re.search(rf"(?i){_CHANGED}|applied|made", sentence):
            continue
        for name in dict.fromkeys(
            _files_in(sentence) if re.search(_ABOUT["file"], sentence) else ()
        ):
            yield Claim("file", sentence, name)
        found = re.search(rf"(?i){_OWN}(?:{_CHANGED}|applied|made)\s+(?:the|it|that)\b", sentence)
        if found and _is_asserted(sentence, found):
            yield Claim("edit", sentence)


def _assertions(reply: str) -> Iterator[str]:
    """The sentences, without code, quotations, or the items of a list that is a plan."""
    is_planned = False
    for line in re.sub(_UNSAID, " … ", reply[-_READ_CHARS:]).replace("**", "").splitlines():
        item = re.match(r"\s*(?:[-*•]|\d+[.)]|\|)\s*(\[ \])?", line)
        if not item and line.strip():
            is_planned = bool(re.search(_A_PLAN, sentences(line)[-1]))
        if not (item and (is_planned or item[1])):
            said = sentences(line[item.end() if item else 0 :])
            yield from (it for it in said if len(it) <= _SENTENCE_CHARS and _may_claim(it))


def _what_it_runs(code: re.Match[str]) -> str:
    purposes = (
        {it.purpose for it in commands_in(code[1])}
        if not re.search(_FILE, code[1].split(" ")[0], re.VERBOSE)
        else ()
    )
    return "tests" if "test" in purposes else "build" if "build" in purposes else "`code`"


def _is_asserted(sentence: str, found: re.Match[str]) -> bool:
    before = re.sub(r"(?i)\b(?:confirmed|verified) that\b", "", sentence[: found.start()])
    before = re.sub(
        rf"(?i)\AI(?:['’]ve)? (?:{_CHANGED})\b.* and (?=(?:all |the |now )*\Z)", "", before
    )
    lead = re.split(r"[;—]|\s-\s|, (?:so|but) ", before)[-1] + sentence[found.start() : found.end()]
    return not re.search(_DOUBT, lead) and not re.search(_NOT_NOW, sentence[found.end() :])


def _files_in(sentence: str) -> Iterator[str]:
    for pattern in _CHANGES:
        for found in re.finditer(pattern, sentence, re.IGNORECASE | re.VERBOSE):
            # Next.js is no file.
            is_a_name = found["file"].endswith(".js") and not re.search(r"/|`\S+$", found[0])
            if not is_a_name and _is_asserted(
                re.sub(r"`[^`]*`", lambda it: "x" * len(it[0]), sentence), found
            ):
                yield found["file"]
