"""The lines of a program's output that say why it failed.

Most lines that speak of an error do not: they show source code, name a test, or pass on that
something else has failed. So a cause is known by its shape, and must say something of its own.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dreamledger.domain.language.colours import uncoloured
from dreamledger.domain.sagas.tale import clipped

QUOTE_CHARS = 300
_READ_LINES, _LAST_LINES, _LINE_CHARS = 5000, 12, 600

# What CI, Docker, Compose and a monorepo's runner put before each line of the program they run.
_RELAYED = re.compile(
    r"""(?:(?:[^\t]{1,60}\t[^\t]{1,80}\t)?
      \[?\d{4}-\d\d-\d\d[T\ ][\d:.,]+(?:Z|[+-][\d:]+)?\]?\ ?)?
    (?:\#\d+\ (?:\d+\.\d+\ )? | \d+\.\d{3}\ | [\w.-]+-\d+\ +\|\ | remote:\ (?=\w+:)
      | (?:@[\w-]+/)?[a-z][\w-]*:[a-z][\w:-]*:(?:\ |$) | \#\#(?=\[error))?""",
    re.X,
)
_SOURCE = re.compile(
    r"\s*(?:>?\s*\d*\s*[|│]|\d+(?:→|\t|:\s)|>\s\s|[+-]\s{2}|//|/?\*|at\s|File\s\")"
)
_POINTER = re.compile(r"\s*[~^]+\s*$")
_PASSES = re.compile(r"\s*(?:[✓✔√]|\(pass\)|ok\b|PASS|--- PASS|=== RUN)|.* (?:\.{3} ok|PASSED)\b")
_WARNS = re.compile(r"(?i)\W*(?:\S+\s)?\W*(?:warn(?:ing)?|note|hint|help|info|debug|notice)\b\W")
_FILE = r"[\w@./\\~\[\]:-]{0,200}\w\.[A-Za-z]\w{0,5}"
_PLACE = rf"{_FILE}(?:[:(]\[?\d+(?:[:,]\ ?\d+)?[\])]?)"
_THROWN = r"(?:[\w$]+(?:\.|::))*(?:[A-Z]\w*)?(?:Error|Exception|Violation|NotFound|DoesNotExist)"
_LEVEL = r"(?i:(?:fatal\ |parse\ |syntax\ )?error|fatal|panic|critical|err!)"
_OF_THE_SYSTEM = r"""(?i:no\ such\ file|not\ found|permission\ denied|connection\ refused
    |no\ matches|no\ space\ left|already\ in\ use|undefined\ reference|no\ rule\ to\ make
    |no\ module\ named|(?:cannot|can't|could\ not|couldn't|unable\ to|failed\ to)\ \w
    |(?:unknown|invalid|unrecognized|illegal)\ \w|syntax\ error|missing\ \w|is\ not\ \w)"""
_LEAD = r"""(?:E\s+|Caused\ by:\ |Exception\ in\ thread\ ".*?"\ |Uncaught\s
    |Unhandled\ exception\.\ )"""
_SHAPES = [
    re.compile(it, re.X)
    for it in (
        # ValueError: …
        rf"{_LEAD}?(?P<quote>(?P<says>{_THROWN}(?:\ \[\w+\])?:\ .+))",
        rf"{_LEAD}(?P<quote>(?P<says>{_THROWN}|assert\ .+))$",
        r"(?P<quote>\S+:\d+:in\ \S+\ ?\S*:\ (?P<says>.+\([\w:]+\)))$",
        # main.c:2:10: error: …
        rf"(?P<quote>{_PLACE}(?::|\ -)?\ {_LEVEL}(?:\ \w+|\[\w+\])?:\ (?P<says>.+))",
        rf"(?:\[ERROR\]|e:)\s+(?P<quote>{_PLACE}:?\ (?P<says>.+))",
        r"(?P<quote>\d+:\d+\s+error\s+(?P<says>.+))",
        # error: …, after the name of the program at most.
        rf"""(?:[✘✖×⨯]\ )?(?P<quote>(?:[A-Za-z./][\w./+-]*:?\ ){{0,2}}?
            (?:{_LEVEL}(?:\[\w+\]|\ [A-Z]*\d+(?:\ \(\w+\))?|\ response\ from\ daemon|\ at\ .+?)?:
            |\[(?:ERROR|FATAL|error)\]|(?:ERROR|FATAL|ERR_\w+)\ |CONFLICT\ \(.+?\):
            |(?<=npm\ )(?:error|ERR!)\ |\AE:)
            \s*(?P<says>.*))""",
        r"(?P<quote>(?P<says>expect\(.*\)\.\S+)(?:\ //.*)?)$",
    )
]
_UNSURE_SHAPES = [
    re.compile(it, re.X)
    for it in (
        # Go and the linters name a place, and no level.
        rf"(?P<quote>{_PLACE}:\ (?P<says>(?!in\ |required\ from|\ )\S+\ .+))",
        # sh: 1: jq: not found
        rf"""(?P<quote>(?!\d)[\w./()\[\]+-]+:\ ?(?:(?:line\ )?\d+:\ )?
            (?P<says>.*?{_OF_THE_SYSTEM}.*))""",
        r"""(?:E\s+(?=\w)|(?:>\ )?(?=Expected:\ |Segmentation\ fault
            |(?:Cannot|Could\ not|Unable\ to)\ (?:find|connect|resolve|locate)\ ))
            (?P<quote>(?P<says>.+))""",
    )
]
_PANICKED = re.compile(r"thread '.*panicked at (\S+):$")
_POINTED_AT = re.compile(rf"\s*--> ({_PLACE})")
_DETAIL = re.compile(r"(?i)(?:left|right|expected|received|actual|got|symbol)\b[\w ]{0,12}:\s")
_PASSES_ON = re.compile(
    r"""(?ix) \bexit(?:ed)?(?:\W+(?:with|code|status|error|\d)) | \*\*\*\ \[ | could\ not\ compile
    | did\ not\ (?:run|complete)\ succ | aborting\ due | to\ rerun | complete\ log
    | failed\ to\ (?:push\ some|build\b) | \A\S+-failed\Z | command\ (?:failed|finished)
    | \A\W*(?:to\ see|for\ more|re-run|see|please\ refer|help\ \d|tests\ run)\b
    | there\ (?:are|were)\ test | compilation\ (?:failure|error) | \A\S+\.py(?:::\S+)?\Z
    | \d\ (?:tests?\ )?(?:failed|failures?|errors?|problems?)\b"""
)
_NPM = re.compile(r"npm (?:error|ERR!) (?P<field> |(?:code|errno|syscall|path|command|cwd) )?")
_TROUBLE = re.compile(
    r"""(?ix) \b(?:error|fail\w*|cannot|can't|could\ not|unable|invalid|missing|denied|refused
    |not\ (?:found|exist|defined|allowed|permitted|running)|timed\ out|unknown|rejected
    |required)\b"""
)
_LAID_OUT = re.compile(
    r"""(?x) \s*(?:[-=_─━⎯*\#]{4} | [~^]+\s*$ | >?\s*\d*\s*[|│] | at\ \S+.*[:(]\d | File\ ".*line)
    | .*\x1b\[ | (?:ok|FAIL|\?)\s*\t | ---\ (?:PASS|FAIL) | ===\ RUN | \#\d*\ \S | >\ \S+@\d
    | npm\ (?:error|ERR!|warn) | \[(?:INFO|ERROR|WARN\w*)\] | make(?:\[\d\])?: | collect2:
    | Step\ \d+/\d+\ : | \S+::\S+\ [A-Z]{4} | Auto-merging\  | >\ Task\ : | \*\ What\ went"""
)
_VERDICTS = frozenset(
    """a an the with in of error errors fail failed failure failures fatal build test tests run
    command deployment process task job step script occurred found finished compilation mismatched
    types""".split()
)
_LOCATED = re.compile(
    r"""(?:\b(?:imported\ )?from|\bin)\ ['"]?(?:/|[A-Z]:\\|file:)\S+|\ from\ '[^']+\.\w+'""", re.X
)
_VARIES = re.compile(
    r"\b0x[0-9a-f]+|\b[0-9a-f]{12,}\b|\b[\d.]+ ?m?s\b|(?<=[a-z]):\d+:\d+|\bline \d+"
)
_SOURCE_FILE = re.compile(
    r"[\w-][\w.-]{0,80}\.(?:py|[cm]?[jt]sx?|rs|go|java|kt|rb|php|cs|swift|c|cc|cpp|h|hpp)\b"
)


class Cause(NamedTuple):
    """`line` is its index. `key` is what stays the same when the same error comes again.

    It `is_sure` if it calls itself an error. Otherwise it is one only if the program failed.
    """

    line: int
    quote: str
    key: str
    is_sure: bool = True


def plain(line: str) -> str:
    """As the program itself printed it."""
    line = uncoloured(line.rstrip("\r").rpartition("\r")[2][: 2 * _LINE_CHARS])
    line = re.sub(r"[^\S\t]", " ", line)
    for _ in range(2):
        line = _RELAYED.sub("", line, 1)
    return line[:_LINE_CHARS].rstrip()


def words_of(text: str) -> str:
    """Without punctuation, folders, addresses and timings."""
    text = _VARIES.sub(" ", _LOCATED.sub(" ", uncoloured(text)).lower())
    words = (it.strip(".").rstrip("/-") for it in re.findall(r"[\w@./\\\[\]-]+", text))
    named = (
        re.split(r"[/\\]", it)[-1] if re.search(r"\A/|/.*\.\w+\Z|\\", it) else it for it in words
    )
    return " ".join(filter(None, named))


def files_in(text: str) -> list[str]:
    """The names of the source files that it speaks of, other than a library's."""
    own = (it for it in text.splitlines() if not re.search(r"-packages|node_modules|/lib/py", it))
    found = (name for it in own for name in _SOURCE_FILE.findall(it[:_LINE_CHARS]))
    return [it for it in dict.fromkeys(found) if it != "Node.js"]


def is_output(log: Sequence[str], success: bool) -> bool:
    """Whether a program printed these lines. If not, each tells of one step."""
    lines = log[:_READ_LINES] if len(log) > 1 else "".join(log).split("\n")[:_READ_LINES]
    if len(log) > 1 and any("\n" in it.strip() for it in lines):
        return False
    bare = [it[:_LINE_CHARS] if "\x1b" in it else plain(it) for it in lines]
    depths = [len(it) - len(it.lstrip()) for it in bare if it.strip()]
    least = min(depths, default=0)
    laid_out = sum(map(bool, map(_LAID_OUT.match, bare))) + sum(it > least + 1 for it in depths)
    shaped = [bool(_shape_of(plain(it).strip())) for it in lines if it.strip()]
    if laid_out > 1 or (laid_out and any(shaped)):
        return True
    # A list begins with something that was done, or comes round to the same error.
    return not success and shaped[:1] == [True] and len(set(lines)) == len(lines)


def causes_in(output: Sequence[str], loosely: bool = False) -> list[Cause]:
    """Each one once, in the order that they were printed.

    `loosely` is for a program that is known to have failed: one of its last lines will do.
    """
    half = _READ_LINES // 2
    indexes = [at for at in range(len(output)) if at < half or at >= len(output) - half]
    kept = [(at, line) for at in indexes if (line := plain(output[at]))]
    lines, found = [line for _, line in kept], dict[str, Cause]()
    said = list(_last_words(lines) if loosely else _diagnostics(lines))
    for at, quote, says, is_sure in [it for it in said if it[3]] or said:
        # The kind of an exception is often left out when its message is passed on.
        key, message = words_of(says), words_of(re.sub(rf"\A{_THROWN}.*?: ", "", says))
        key = message if message.count(" ") > 2 else key
        if key and not any(f" {key} " in f" {it} " for it in list(found)[-20:]):
            quote = re.sub(r"(?<![\w:/.])/(?:[\w.@-]+/){3,}(?=\w)", "…/", " ".join(quote.split()))
            found[key] = found.get(key) or Cause(
                kept[at][0], clipped(quote, QUOTE_CHARS), key, is_sure
            )
    return list(found.values())


class Sighting:
    """A prompt, or a call's output, in which an error may have come again."""

    def __init__(self, text: str) -> None:
        lines = [plain(it) for it in text.split("\n")[:_READ_LINES]]
        keys = (it.key for it in causes_in(lines))
        self._words = f" {' | '.join([*keys, *map(words_of, lines)])} "
        self._files = set(files_in("\n".join(lines)))

    def shows(self, key: str, places: Sequence[str]) -> bool:
        """If both name source files, they must have one in common."""
        is_elsewhere = places and self._files and self._files.isdisjoint(places)
        return " " in key and f" {key} " in self._words and not is_elsewhere


def is_shown(line: str) -> bool:
    """It is source code, a frame of a stack, a warning, or a test that passed."""
    return bool(_SOURCE.match(line) or _PASSES.match(line) or _WARNS.match(line))


def passes_on(line: str) -> bool:
    """It says that something failed, and not why."""
    return bool(_PASSES_ON.search(line)) or _is_bare(line)


def _is_bare(says: str) -> bool:
    return _VERDICTS.issuperset(re.findall(r"[^\W\d]+", says.lower()))


def _shape_of(words: str) -> re.Match[str] | None:
    return next(filter(None, (it.match(words) for it in (*_SHAPES, *_UNSURE_SHAPES))), None)


_Said = tuple[int, str, str, bool]
"""The index of a line, its quote, the part of that which is its message, and whether it is sure."""


def _last_words(lines: list[str]) -> Iterator[_Said]:
    if lines and _PASSES.match(lines[-1]):
        return
    for at in range(max(len(lines) - _LAST_LINES, 0), len(lines)):
        words = lines[at].strip()
        is_a_tally = re.search(r"(?i)\d fail\b|\A\W*fail(?:ed)?\b(?! to)|\A[✕×]", words)
        is_prose = len(words.split()) > 2 and _TROUBLE.search(words) and not words.endswith(":")
        if is_prose and not (is_a_tally or is_shown(lines[at]) or passes_on(words)):
            yield at, words, words, False
            return


def _diagnostics(lines: list[str]) -> Iterator[_Said]:
    taken, npm_has_said = 0, False
    for at, line in enumerate(lines):
        words, after = line.strip(), lines[at + 1 : at + 6]
        if at < taken or is_shown(line) or (after and _POINTER.match(after[0])):
            continue
        # All of npm's lines call themselves errors, and its first sentence is the cause.
        if (npm := _NPM.match(words)) and (npm["field"] or npm_has_said):
            continue
        shape = _shape_of(words)
        if not (said := _message(words, shape, after)):
            continue
        quote, says, more = said
        for detail in map(str.strip, after[more:4]):
            if _DETAIL.match(detail):
                quote, says = f"{quote}; {detail}", f"{says} {detail}"
            elif _shape_of(detail):
                break
        is_sure = not shape or shape.re in _SHAPES
        verdicts = (it for it in map(str.strip, after) if it.startswith("--- "))
        is_a_note = not is_sure and next(verdicts, "").startswith("--- PASS")
        if not (is_a_note or passes_on(says)):
            taken, npm_has_said = at + 1 + more, npm_has_said or bool(npm)
            yield at, quote, says, is_sure


def _message(
    words: str, shape: re.Match[str] | None, after: list[str]
) -> tuple[str, str, int] | None:
    """A diagnostic's quote, what it says, and how many more lines that took."""
    following = after[0].strip() if after else ""
    place = _POINTED_AT.match(following)
    if panic := _PANICKED.match(words):
        return f"{panic[1]}: {following}", following, 1
    if shape is None:
        is_a_lint = place and re.match(r"[A-Z]+\d+ ", words)
        return (f"{place[1]}: {words}", words, 0) if place and is_a_lint else None
    quote, says = (
        re.sub(r" -> \[Help \d\]| \|-\Z|\A\|-\Z", "", shape[it]) for it in ("quote", "says")
    )
    if _WARNS.match(says) or _PASSES_ON.search(says):
        return None
    if place:
        label = next((it.rpartition("^ ")[2] for it in after if "^ " in it), "")
        is_bare = _is_bare(says)
        return f"{place[1]}: {quote}" + f": {label}" * is_bare, label if is_bare else says, 0
    more = 0
    for line in after[:2]:  # The message may go on below, indented.
        goes_on = _is_bare(says) or says.endswith(":")
        if not goes_on or line[0] not in " \t" or is_shown(line) or _shape_of(line.strip()):
            break
        says = line.strip() if _is_bare(says) else f"{says} {line.strip()}"
        quote, more = f"{quote} {line.strip()}", more + 1
    return quote, says, more
