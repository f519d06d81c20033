"""A saga by rules alone: its frame, and the story of a run whose steps are told in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dreamledger.domain.sagas import limits
from dreamledger.domain.sagas.causes import causes_in
from dreamledger.domain.sagas.tale import Lesson, Line, RunStep, Tale, clipped, framed, line
from dreamledger.domain.sagas.turning_points import TurningPoints


def critiques_in(steps: Sequence[RunStep]) -> list[Lesson]:
    said: dict[str, tuple[int, ...]] = {}
    for index, step in enumerate(steps):
        if step.kind == "critique":
            text = clipped(step.text.strip(), limits.LINE_CHARS)
            said[text] = (*said.pop(text, ()), index)[-limits.CITED :]
    return [Lesson(*each) for each in said.items()][-limits.CRITIQUES :]


def told(
    agent: str, success: bool, steps: Sequence[RunStep], story: list[Line], taught: list[Lesson]
) -> Tale:
    critiques, cited = critiques_in(steps), sorted({index for it in story for index in it.cites})
    if success:
        closing = [line("PERTURBO", f"The guide said: {it.text}", it.cites) for it in critiques]
    else:
        unknown = Lesson(
            "The run does not show why it failed. Log each step and its error.", tuple(cited[-1:])
        )
        closing = [line("SUGGERO", it.text, it.cites) for it in taught + critiques or [unknown]]
    story = story or [line("PERTURBO", f"The run {'succeeded' if success else 'failed'}.", ())]
    lines = framed(agent, success, story + closing, cited)
    return Tale(agent, "run", success, lines, taught + critiques)


def _said(points: TurningPoints, index: int) -> str:
    return f"“{points.readings[index].quote}”"


def story(points: TurningPoints, success: bool) -> list[Line]:
    """Each turning point, in the order of the run. No step is told twice."""
    steps, told, scenes = list(points.readings), set[int](), []

    def scene(words: str, cites: Sequence[int], about: Sequence[int] = ()) -> None:
        about = about or cites
        if not told.issuperset(about):
            told.update(cites)
            scenes.append((about[0], line("PERTURBO", words, cites)))

    if not steps:
        return []
    for group in points.repeated:
        scene(f"It failed {len(group):,} times in the same way: {_said(points, group[0])}", group)
    for group in points.circling:
        scene(
            f"It came round to the same step {len(group):,} times: {_said(points, group[0])}", group
        )
    if failures := points.failures:
        last = failures[-1]
        words = f"The last error was {_said(points, last)}"
        if (before := points.lead_up(last)) is not None:
            scene(f"{words}, after {_said(points, before)}", [before, last], [last])
        elif not any(
            last in it and _said(points, it[0]) == _said(points, last) for it in points.repeated
        ):
            told.discard(last)
            scene(words, [last])
        scene(f"The first trouble was {_said(points, failures[0])}", failures[:1])
    if points.worked:
        way = ", then ".join(_said(points, index) for index in points.worked)
        opening = "The way through was" if success else "The last thing to go well was"
        scene(f"{opening} {way}", points.worked)
    scene(f"The run began with {_said(points, steps[0])}", steps[:1])
    scene(f"It ended at step {len(steps):,} with {_said(points, steps[-1])}", steps[-1:])
    return [each for _, each in sorted(scenes)]


def lessons(points: TurningPoints, success: bool) -> list[Lesson]:
    """Each names an error or a loop. A run that shows neither teaches nothing."""
    if not success:
        return list(_advice(points))
    if not (points.worked and points.failures):
        return []
    last, way = points.failures[-1], ", then ".join(_said(points, it) for it in points.worked)
    words = f"What got past {_said(points, last)} was {way}."
    causes = causes_in([points.readings[last].quote])
    return [Lesson(words, (last, *points.worked), causes[0].key if causes else "", (), "fixed")]


def _advice(points: TurningPoints) -> Iterator[Lesson]:
    """It holds no count, so that a lesson learned twice is a duplicate, which dreams merge."""
    for group in points.repeated:
        yield _not_again(points, group)
    for group in points.circling:
        words = f"Repeating {_said(points, group[0])} led nowhere. Try something else sooner."
        yield Lesson(words, (group[0], *group[1:][-limits.CITED :]))
    if points.failures:
        last, before = points.failures[-1], points.lead_up(points.failures[-1])
        if not any(last in group for group in points.repeated):
            after = "" if before is None else f", after {_said(points, before)}"
            cites = (last,) if before is None else (before, last)
            yield Lesson(
                f"The last error was {_said(points, last)}{after}. Deal with its cause.", cites
            )


def _not_again(points: TurningPoints, group: list[int]) -> Lesson:
    before = points.lead_up(group[0])
    after = "" if before is None else f" It came after {_said(points, before)}."
    return Lesson(
        f"Retrying did not get past {_said(points, group[-1])}.{after} Change the approach.",
        (*group[-limits.CITED :], *([] if before is None else [before])),
    )


def warning(said: str, cites: Sequence[int]) -> Lesson:
    if len(cites) > 1:
        words = f"{said} keeps happening. Stop, and change the approach."
        return Lesson(words, tuple(cites[-limits.CITED :]))
    return Lesson(f"Find the cause of {said} before going on.", tuple(cites))


def critique(points: TurningPoints) -> Lesson | None:
    """Of the latest steps. None while the run is going well."""
    latest = list(points.readings)[-3:]
    for group in sorted(points.repeated + points.circling, key=max, reverse=True):
        if group[-1] in latest and not any(group[-1] < index for index in points.worked):
            return warning(_said(points, group[-1]), group)
    if latest and latest[-1] in points.failures[-1:]:
        return warning(_said(points, latest[-1]), latest[-1:])
    return None
