"""Where a run turned: what failed again and again, what failed last, and what worked."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from dreamledger.domain.language.colours import uncoloured
from dreamledger.domain.sagas.causes import QUOTE_CHARS, causes_in, passes_on
from dreamledger.domain.sagas.tale import clipped

Verdict = Literal["failure", "success", "neutral"]

_READ_CHARS = 2000
"""Of a long step, so many characters at each end are read."""
_PATTERNS = 5
_TROUBLE = (
    r"errors?|fail(?:s|ed|ing|ures?)?|exceptions?|timeouts?|crash(?:es|ed|ing)?|conflicts?"
    r"|collisions?|obstacles?|barriers?|vulnerabilit(?:y|ies)"
)
_NO_TROUBLE = re.compile(
    rf"""\b(?:no|0|zero|without|not|never|didn.t)\ (?:(?:any|more|new|further|tests?|longer)\ )*
        (?:{_TROUBLE}|blocked|stuck)\b
    | \b(?:{_TROUBLE}|blocked)["']?\ ?[:=]\ ?(?:0|none|null|false|\[\])(?![\w.])
    | \b(?:fixed|resolved|solved|avoided|cleared|bypassed|around|past)\ (?:[\w'-]+\ ){{0,3}}?
        (?:{_TROUBLE})\b
    | \b(?:{_TROUBLE})\ (?:is\ |was\ |are\ |were\ )?(?:fixed|resolved|gone|free)\b""",
    re.I | re.X,
)
# Names and settings, such as errors.py or --timeout=5, say nothing of how a step went.
_NAMES = re.compile(
    rf"""(?:(?<=[/_-])|\b(?=\w{{1,20}}[./_-]\w))(?:{_TROUBLE})
    | \btimeout(?:\ ?=|\ to\b|\ from\b) | \berror\ (?:handl|messag|log|page)""",
    re.I | re.X,
)
_FAILURE = re.compile(
    rf"""\b(?:{_TROUBLE}|err|fatal|panic(?:ked)?|traceback|timed\ out|blocked|stuck|denied|refused
        |rejected|forbidden|unauthori[sz]ed|aborted|killed|unable|cannot|can.t|couldn.t|could\ not
        |did(?:n.t|\ not)\ (?:work|pass|help|succeed|start|open|respond|compile|build)
        |does(?:n.t|\ not)\ (?:work|exist|match|compile)|not\ (?:found|permitted|allowed|ok|reached)
        |no\ (?:such|space|route|module|response|luck)|unreachable|unavailable|invalid|missing
        |broken?|wrong|exceeded|exhausted|out\ of\ (?:memory|time|steps|moves|bounds|range|energy)
        |ran\ out|g[ai]ve[sn]?\ up|giving\ up|dead\ end|bumped|collided|hit\ (?:an?\ |the\ )?wall
        |segfault|segmentation\ fault|deadlock(?:ed)?|died|dying|unsuccessful(?:ly)?|mismatch
        |e(?:noent|acces|conn\w+|timedout|addrinuse|perm|nospc)|oom\w*|already\ in\ use)\b
    | (?-i:[A-Za-z](?:Error|Exception))\b
    | \bexit(?:ed)?(?:[\ _]with)?(?:[\ _](?:code|status))?[\ :=]{{1,3}}-?[1-9]
    | (?:\b(?:http(?:/[\d.]+)?|status(?:[\ _]code)?|returned|responded(?:\ with)?|got)|->|→)
        [\ :="]{{1,3}}[45]\d\d\b(?!\ ?(?:ms|rows|items|bytes|results))
    | \b(?:429\ too|500\ internal|502\ bad|400\ bad)
    | \b(?:ok|success)["']?\ ?[:=]\ ?false | [✗✘❌]""",
    re.I | re.X,
)
_SUCCESS = re.compile(
    r"""(?<!not\ )(?<!n't\ )(?<!never\ )(?<!\b0\ )
    \b(?:ok|pass(?:ed|es|ing)?|succe(?:ss|ssful(?:ly)?|eded|eds)|work(?:ed|s)|done|completed?
        |finished|fixed|resolved|solved|reached|arrived|green|healthy|deployed|installed|connected
        |exit(?:ed)?(?:\ with)?(?:\ code|\ status)?[\ :=]{1,3}0)\b | [✓✔✅]""",
    re.I | re.X,
)
_CODE = re.compile(
    r"\b(?:raise|throw new|except|catch \(|class|new) \w*(?:Error|Exception)\b[(: ]|\bif err != nil"
)
# What differs between two tries at the same thing.
_COUNTERS = re.compile(
    r"""\d{4}-\d\d-\d\d(?:[t\ ]\d\d:\d\d[\d:.,]*(?:z|[+-][\d:]{4,5})?)? | \b\d\d:\d\d:\d\d[\d.,]*
    | \b(?:t|time|step|attempt|try|retry|turn|tick|iteration|pid|run)
        [\ =:\#]{0,3}\d+(?:(?:/|\ of\ )\d+)?
    | \b\d{1,12}(?:\.\d+)?\ ?(?:ms|s|secs?|seconds)\b | \b(?:0x)?(?=[a-f]{0,20}\d)[0-9a-f]{7,}\b
    | ^\W{0,3}\d+[.):\]] | \b(?:again|still|retry|retried|retrying)\b""",
    re.X,
)


class StepOutcome(NamedTuple):
    """`quote` is the part of the step that shows its verdict."""

    verdict: Verdict
    quote: str


class TurningPoints(NamedTuple):
    """All by the index of a step. Each group is one thing that kept happening."""

    readings: dict[int, StepOutcome]
    failures: list[int]
    repeated: list[list[int]]
    circling: list[list[int]]
    worked: list[int]
    """What led on from the last failure of a success; or the last thing to go well in a failure."""

    def lead_up(self, index: int) -> int | None:
        """The step before, if it reads as the action that a failure came of."""
        before = next((at for at in reversed(self.readings) if at < index), None)
        return None if before is None or self.readings[before].verdict != "neutral" else before


def read(text: str) -> StepOutcome:
    if len(text) > 2 * _READ_CHARS:
        text = f"{text[:_READ_CHARS]}\n{text[-_READ_CHARS:]}"
    lines = [" ".join(each.split()) for each in uncoloured(text).splitlines() if each.strip()]
    whole = " ".join(lines)

    def quote(line: str, at: int) -> str:
        if len(whole) <= QUOTE_CHARS and len(lines) <= 2:
            return whole
        start = at - QUOTE_CHARS // 3 if at > QUOTE_CHARS * 2 // 3 else 0
        return clipped("…" * bool(start) + line[start:], QUOTE_CHARS)

    def blanked(found: re.Match[str]) -> str:
        return " " * len(found[0])

    if len(lines) > 2 and (causes := causes_in(text.split("\n"))):
        return StepOutcome("failure", causes[0].quote)
    for line in reversed(lines):
        if (
            not _CODE.search(line)
            and _FAILURE.search(line)
            and (found := _FAILURE.search(_NAMES.sub(blanked, _NO_TROUBLE.sub(blanked, line))))
        ):
            return StepOutcome("failure", quote(line, found.start()))
    for line in reversed(lines):
        if found := _SUCCESS.search(line):
            return StepOutcome("success", quote(line, found.start()))
    return StepOutcome("neutral", clipped(whole, QUOTE_CHARS))


def _same_try(quote: str) -> str:
    return " ".join(re.findall(r"\w+", _COUNTERS.sub(" ", quote.lower())))


def _same_kind(quote: str) -> str:
    return re.sub(r"\b\d+\b", "#", _same_try(quote))


def _groups(
    readings: Mapping[int, StepOutcome], among: Iterable[int], key: Callable[[str], str], least: int
) -> list[list[int]]:
    groups = defaultdict[str, list[int]](list)
    for index in among:
        groups[key(readings[index].quote)].append(index)
    return [group for name, group in groups.items() if name and len(group) >= least]


def _greatest(groups: list[list[int]], most: int) -> list[list[int]]:
    return sorted(sorted(groups, key=lambda group: (len(group), group[-1]))[-most:])


def find(steps: Mapping[int, str], success: bool) -> TurningPoints:
    known: dict[str, StepOutcome] = {}
    readings = {
        index: known.get(text) or known.setdefault(text, read(text))
        for index, text in steps.items()
    }
    failures = [index for index, it in readings.items() if it.verdict == "failure"]
    failures = [it for it in failures if not passes_on(readings[it].quote)] or failures
    repeated = _groups(readings, failures, _same_try, 2)
    alone = sorted(set(failures).difference(*repeated))
    repeated = _greatest(repeated + _groups(readings, alone, _same_kind, 3), _PATTERNS)

    circling: list[list[int]] = []
    if not success and not repeated:
        plain = (index for index, it in readings.items() if it.verdict == "neutral")
        circling = _greatest(_groups(readings, plain, _same_try, 3), 2)

    good = [index for index, it in readings.items() if it.verdict == "success"]
    if not success:
        return TurningPoints(readings, failures, repeated, circling, good[-1:])
    after = [index for index in readings if not failures or index > failures[-1]]
    end = next((at for at in good if at in after[-1:] or (failures and at > failures[-1])), None)
    way = [index for index in after if end is None or index <= end]
    worked = way if len(way) <= 4 else [*way[:3], way[-1]]
    return TurningPoints(readings, failures, repeated, circling, worked)
