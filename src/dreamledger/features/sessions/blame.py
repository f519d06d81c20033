"""Who changed a file."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated

from msgspec import Struct

from dreamledger.domain.ledger.arguments import Arguments, Count, FileName, about
from dreamledger.domain.sessions import limits
from dreamledger.domain.sessions.edits import whole
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.memory.ports import Locator
from dreamledger.features.sessions.ports import SessionFiles, Totals
from dreamledger.features.sessions.reader import Sessions, sessions_of
from dreamledger.projections.sessions.rows import StepRow


class Blame(Arguments, frozen=True):
    path: Annotated[FileName, about("The file, or the end of its path.")]
    limit: Annotated[Count, about("The most changes to give.")] = limits.STEPS_A_PAGE


class FileChange(Struct, frozen=True, kw_only=True):
    """`title` is the session's. `ok` is false if one of several commands failed."""

    id: str
    position: int
    session: str
    short: str
    title: str | None
    time: datetime
    name: str | None
    path: str
    prompt: str | None
    ok: bool
    diff: str | None


class FileChanges(Struct, frozen=True):
    """The latest `steps` of `count`, oldest first."""

    steps: list[FileChange]
    count: int


def blame(context: Context, wanted: Blame) -> FileChanges:
    typed = whole(str(wanted.path), "")
    with sessions_of(context) as sessions:
        named = list(sessions.index.changing(typed.rpartition("/")[2], sessions.within))
        found = _of_the_file(context, typed, named)
        latest = found[: wanted.limit]
        totals = {
            id: sessions.index.totals(id, sessions.within)
            for id in {it.session for _, it in latest}
        }
        shown = [
            _change(sessions, path, row, totals[row.session]) for path, row in reversed(latest)
        ]
    return FileChanges(shown, len(found))


def _of_the_file(
    context: Context, typed: str, named: list[tuple[str, StepRow]]
) -> list[tuple[str, StepRow]]:
    """The file that is meant from here, in any clone of its project; or else any that ends so."""
    here, exists = context.port(SessionFiles).whole_path(typed)
    root = context.port(Locator)(here, False).name.replace("\\", "/")
    inside = here.removeprefix(f"{root}/")
    project = scope.find_project(context, here) if inside != here else None

    def is_it(path: str, row: StepRow) -> bool:
        elsewhere = not path.startswith(f"{root}/") and f"/{path}".endswith(f"/{inside}")
        return path == here or bool(project and row.project == project and elsewhere)

    found = [it for it in named if is_it(*it)]
    if found or (exists and project):
        return found
    return [it for it in named if f"/{it[0]}".endswith(f"/{typed}") or it[0] == typed]


def _change(sessions: Sessions, path: str, row: StepRow, totals: Totals | None) -> FileChange:
    step, prompt = sessions.reader.step(row), sessions.index.before(row, ("prompt", "command"))
    return FileChange(
        id=step.id,
        position=step.position,
        session=row.session,
        short=sessions.short(row.session),
        title=totals.title if totals else None,
        time=step.time,
        name=step.name,
        path=path,
        prompt=sessions.reader.step(prompt).text if prompt else None,
        ok=step.ok,
        diff=step.diff,
    )
