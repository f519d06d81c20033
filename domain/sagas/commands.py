"""What may be asked of sagas."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from dreamledger.domain.ledger.arguments import Arguments, Handle, Label, Text, about
from dreamledger.domain.ledger.limits import TEXT_CHARS

Agent = Handle
Whose = Annotated[Agent, about("The agent. Its name is sealed, and case does not matter.")]
Lines = list[Annotated[str, Meta(max_length=TEXT_CHARS)]]
Log = Annotated[Lines | None, about("What the agent did and met, a step in each line.")]
FromSession = Annotated[Handle | None, about("A session whose events are the run.")]


class Telling(Arguments, frozen=True, kw_only=True):
    task: Annotated[Label | None, about("What the agent was trying to do.")] = None
    project: Annotated[
        Label | None, about("The lessons' project. Without one they are global.")
    ] = None


class Generate(Telling, frozen=True):
    in_lines: ClassVar = ("log", "critiques")

    agent: Whose
    success: Annotated[bool, about("Whether the run succeeded.")]
    log: Log = None
    session: FromSession = None
    critiques: Annotated[Lines | None, about("What a guide said of the run.")] = None


class Instruct(Telling, frozen=True):
    agent: Whose
    procedure: Annotated[Text, about("The steps: a list, or prose.")]
    kind: Annotated[Literal["instructional", "tactical"], about("A craft, or tactics.")] = (
        "instructional"
    )


Commands = Annotated[Text | list[str], about("A saga: its lines, or a JSON array of them.")]


class Import(Telling, frozen=True):
    commands: Commands


class Validate(Arguments, frozen=True):
    commands: Commands


class Critique(Arguments, frozen=True):
    in_lines: ClassVar = ("log",)

    log: Log = None
    session: Annotated[
        Handle | None, about("The run's session. Its saga will draw on this critique.")
    ] = None
    task: Annotated[Label | None, about("What the agent is trying to do.")] = None
