"""What the operations that give memories out are asked."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Meta

from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, Label, Query, about
from dreamledger.domain.memory import limits
from dreamledger.domain.sagas.commands import Agent
from dreamledger.domain.sessions.events import Harness
from dreamledger.features.memory.operations import InLayer, InProject

ToHarness = Annotated[Harness | None, about("Leave out the files that this harness loads itself.")]


class Asking(Arguments, frozen=True, kw_only=True):
    project: InProject = None
    peek: Annotated[bool, about("Record nothing.")] = False
    session: Annotated[Handle | None, about("The conversation that is asking.")] = None


class Recall(Asking, frozen=True):
    query: Annotated[Query, about("Words or a question. Nothing in it is syntax.")]
    limit: Annotated[int, Meta(ge=0, le=limits.HITS), about("The most hits to give.")] = 10
    layer: InLayer = None
    explain: Annotated[bool, about("Show the factors of each score.")] = False


class AskBrief(Asking, frozen=True):
    budget: Annotated[
        int, Meta(ge=100, le=10**7), about("The most characters, counting four for each token.")
    ] = 9800
    agent: Annotated[Agent | None, about("Only this agent's stance and lessons.")] = None
    task: Annotated[
        Query | None, about("What comes next, to pick the lessons that bear on it.")
    ] = None
    harness: ToHarness = None
    occasion: Annotated[
        Literal["start", "continued", "subagent"] | None,
        about("For hooks: a user's new session, only what a continued one lacks, or only rules."),
    ] = None


class AskDossier(Asking, frozen=True):
    entity: Annotated[Label, about("The name of a person, a place or a thing.")]
    limit: Annotated[Count, about("The most memories in each part.")] = 10


class Remind(Asking, frozen=True):
    prompt: Annotated[Query, about("What the user has just said.")]
    failed: Annotated[bool, about("It is what a failed call printed. Give only its fix.")] = False
    harness: ToHarness = None
