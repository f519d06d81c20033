"""How a run is read: as calls, as one program's output, or as a list of steps in words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from dreamledger.domain.sagas import limits, narrative, turning_points
from dreamledger.domain.sagas.causes import Cause, causes_in, is_output, plain
from dreamledger.domain.sagas.tale import Lesson, Line, RunStep, clipped, line
from dreamledger.domain.sagas.turning_points import StepOutcome, TurningPoints
from dreamledger.domain.sessions.calls import call_text
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.projections.sagas import telling
from dreamledger.projections.sagas.attempts import Attempt
from dreamledger.projections.sagas.episodes import Episode, episodes

_TYPED = re.compile(r"(?:\S+@\S+)?\$ (?P<command>\S.*?)(?: (?:->|→) (?P<output>.*))?\Z", re.DOTALL)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Reading(NamedTuple):
    """`points` is what a model is shown. `critique` is for a run that is still under way."""

    points: TurningPoints
    story: list[Line]
    lessons: list[Lesson]
    critique: Lesson | None = None


def read(steps: Sequence[RunStep], calls: Sequence[Attempt], success: bool) -> Reading:
    """`calls` are those of a session, whose structure is known."""
    texts = {at: it.text for at, it in enumerate(steps) if it.kind == "step"}
    if calls:
        return of_calls(calls, episodes(calls), success)
    if texts and _TYPED.match(next(iter(texts.values())).strip()):
        met = episodes(typed := list(_typed(texts)))
        if any(it.past or len(it.failures) > 1 for it in met):
            return of_calls(typed, met, success)
        # What a command such as `cat` shows is not what went wrong.
        printed = {it.index: it.step.output or it.line or "" for it in typed if it.is_a_try}
        return _of_output(printed, success)
    if is_output(list(texts.values()), success):
        return _of_output(texts, success)
    points = turning_points.find(texts, success)
    story, lessons = narrative.story(points, success), narrative.lessons(points, success)
    return Reading(points, story, lessons, narrative.critique(points))


def of_calls(run: Sequence[Attempt], met: list[Episode], success: bool) -> Reading:
    met, calls = met[-limits.EPISODES :], [it for it in run if it.is_call]
    last = next((it for it in reversed(calls) if it.is_a_try), None)
    story = [it for episode in met for it in telling.scene(episode)]
    # The error that a failed run ended on is its cause, though it came only once.
    taught = (
        telling.lesson(it, run, 1 if not success and last in it.failures else limits.KEPT_FAILING)
        for it in met
    )
    readings = {
        it.index: StepOutcome("failure", f"{it.shown} failed: {it.causes[0].quote}")
        if it.causes
        else StepOutcome("neutral", it.shown + " failed" * (not it.step.ok))
        for it in calls
    }
    if not story and calls:
        words = f"It ended with {calls[-1].shown}, and no call gave the cause of an error."
        story = [line("PERTURBO", words, [calls[-1].index])]
    failures = [at for at, it in readings.items() if it.verdict == "failure"]
    repeated = [[it.index for it in each.failures] for each in met if len(each.failures) > 1]
    critique = None
    for episode in (it for it in met if last in it.failures and not it.past):
        cites = [it.index for it in episode.failures]
        critique = narrative.warning(f"“{episode.cause.quote}”", cites)
    points = TurningPoints(readings, failures, repeated, [], [])
    return Reading(points, story, list(filter(None, taught)), critique)


def _typed(texts: dict[int, str]) -> Iterator[Attempt]:
    """A terminal's screen: each `$ command`, and what it printed."""
    calls: list[tuple[int, str, list[str]]] = []
    for at, text in texts.items():
        first, _, rest = text.strip().partition("\n")
        if typed := _TYPED.match(first):
            calls.append((at, typed["command"], list(filter(None, (typed["output"], rest)))))
        else:
            calls[-1][2].append(text)
    for at, command, output in calls:
        step = SessionStep(
            id="",
            position=0,
            kind="tool",
            name="shell",
            text=command,
            time=_LONG_AGO,
            input=call_text({"command": command}),
            output="\n".join(output),
        )
        yield Attempt(at, step, is_marked=False)


def _of_output(texts: dict[int, str], success: bool) -> Reading:
    """It shows what went wrong, and never what was done about it."""
    lines = [(at, it) for at, text in texts.items() for it in text.split("\n")]
    printed = [it for _, it in lines]
    causes: list[Cause] = [] if success else causes_in(printed) or causes_in(printed, loosely=True)
    readings = {
        at: StepOutcome("neutral", clipped(" ".join(plain(it).split()), 300))
        for at, it in lines
        if re.search(r"[^\W_]", plain(it))
    }
    story, lessons, failures = [], [], []
    for cause in causes[: limits.CAUSES]:
        failures.append(at := lines[cause.line][0])
        readings[at] = StepOutcome("failure", cause.quote)
        story.append(line("PERTURBO", f"It failed with “{cause.quote}”", [at]))
        words = f"The run failed with “{cause.quote}”. Deal with that before running it again."
        lessons.append(Lesson(words, (at,), cause.key))
    for at in list(readings)[-1:] if not story else ():
        story.append(line("PERTURBO", f"The output ended with “{readings[at].quote}”", [at]))
    critique = narrative.warning(f"“{causes[0].quote}”", failures[:1]) if causes else None
    return Reading(TurningPoints(readings, failures, [], [], []), story, lessons, critique)
