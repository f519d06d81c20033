"""Recording a run of one's own."""

from __future__ import annotations

import json
from typing import Annotated, Any, ClassVar, Literal, TypedDict

from msgspec import Meta

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, Label, Text, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.sessions import events
from dreamledger.domain.sessions.calls import as_text, call_text
from dreamledger.domain.sessions.drafts import TOKEN_NAMES, draft, model_called, tokens_in
from dreamledger.domain.sessions.events import Form
from dreamledger.domain.sessions.state import SessionsState

ToSession = Annotated[Handle, about("The session. Its first step makes it.")]
InProject = Annotated[Label | None, about("The project that it works in.")]
Inside = Annotated[
    Handle | None,
    about("The id of the call that it is taken inside, or the session that this one goes on from."),
]
Repeats = Annotated[Handle | None, about("The id of the step that a re-run repeats.")]
Output = Annotated[Any, about("What came back: text, or JSON.")]
Error = Annotated[Text | bool | None, about("What went wrong, if it failed.")]
Seconds = Annotated[Annotated[float, Meta(ge=0, le=1e9)] | None, about("How long it took.")]
Described = Annotated[bool, about("The output only describes what came back.")]


class Record(Arguments, frozen=True):
    labelled: ClassVar = ("input", "output")

    session: ToSession
    kind: Annotated[
        Literal["prompt", "reply", "model", "tool", "notice"],
        about("What kind of step. A notice is an aside, such as a crash."),
    ]
    name: Annotated[Label | None, about("The tool, the model, or who spoke.")] = None
    input: Annotated[Any, about("The prompt, or the call's arguments: text, or JSON.")] = None
    output: Output = None
    error: Error = None
    tokens: Annotated[
        Count | dict[str, Any] | None,
        about('A model call\'s total, {"input": N, "output": N}, or its provider\'s `usage`.'),
    ] = None
    parent: Inside = None
    project: InProject = None
    seconds: Seconds = None
    files: Annotated[list[Label] | None, about("The files that a tool call changed.")] = None
    pending: Annotated[bool, about("The tool call has only begun. See session.finish.")] = False
    described: Described = False
    repeats: Repeats = None


class Finish(Arguments, frozen=True):
    labelled: ClassVar = ("output",)

    id: Annotated[Handle, about("The pending call's id.")]
    output: Output = None
    error: Error = None
    seconds: Seconds = None
    described: Described = False


class SetValues(Arguments, frozen=True):
    labelled: ClassVar = ("values",)

    session: ToSession
    values: Annotated[
        dict[str, Any], about('Such as {"order": {"total": 14}}. They are merged; null removes.')
    ]
    parent: Inside = None
    project: InProject = None
    repeats: Repeats = None


class Place(TypedDict):
    """Where a step stands, as the fields of its event."""

    project: int | None
    parent: int | None
    repeats: int | None


def record(command: Record, place: Place, call: CommandContext, at: int) -> list[Draft]:
    """`at` is where the step will stand."""
    _check(command)
    new = not place["repeats"]
    if command.kind in ("prompt", "reply", "notice"):
        said = (it for it in (command.input, command.output) if it is not None)
        text = as_text(next(said if command.kind == "prompt" else reversed([*said]), ""))
        if not text.strip():
            raise InvalidInput("missing_argument", f"A {command.kind} needs input or output.")
        by: Literal["user", "agent"] = "user" if call.role == "owner" else "agent"
        event: events.Taken = {
            "prompt": events.Prompted(by=by, program=True, remembered=new, **place),
            "reply": events.Replied(remembered=new, **place),
            "notice": events.Noticed(remembered=False, **place),
        }[command.kind]
        return [draft(event, command.session, text=text, speaker=command.name)]
    given = call_text(command.input)
    if command.kind == "model":
        text, form = _answer(command)
        event = model_called(
            tokens_in(command.tokens),
            ok=not command.error,
            milliseconds=_milliseconds(command),
            form=form,
            **place,
        )
        return [
            draft(event, command.session, text=text, input=given, speaker=command.name or "model")
        ]
    event = events.ToolCalled(remembered=new and bool(given), pending=command.pending, **place)
    name, files = command.name or "tool", "\n".join(command.files or ())
    called = draft(event, command.session, text=given, speaker=name, files=files)
    return [called] if command.pending else [called, _returned(command, called, at)]


def _check(command: Record) -> None:
    for name, kinds in {
        "tokens": ("model",),
        "files": ("tool",),
        "pending": ("tool",),
        "error": ("model", "tool"),
    }.items():
        if getattr(command, name) and command.kind not in kinds:
            raise InvalidInput(
                "invalid_argument", f"Only a {' or a '.join(kinds)} call has {name}."
            )
    if command.pending and (command.output is not None or command.error):
        raise InvalidInput("invalid_argument", "Give a pending call's end to session.finish.")
    if isinstance(command.tokens, dict) and command.tokens and not any(tokens_in(command.tokens)):
        known = {it for names in TOKEN_NAMES.values() for it in names}
        if known.isdisjoint(name.removesuffix("_tokens") for name in command.tokens):
            raise InvalidInput("invalid_argument", "tokens takes input, output and cached.")
    for name, count in command.tokens.items() if isinstance(command.tokens, dict) else ():
        is_ours = any(name.removesuffix("_tokens") in it for it in TOKEN_NAMES.values())
        if is_ours and count is not None and not (type(count) is int and 0 <= count < 2**40):
            raise InvalidInput("invalid_argument", f"tokens: {name} must be a whole number.")


def finish(state: SessionsState, command: Finish, called: Draft, at: int) -> list[Draft]:
    """`called` is the event at `at`, as it is stored."""
    if not state.pending_calls.find(at):
        raise Refused("not_pending", f"Step {quoted(command.id)} is not a call that is pending.")
    return [_returned(command, called, at)]


def _returned(command: Record | Finish, called: Draft, at: int) -> Draft:
    began = called.event
    assert isinstance(began, events.ToolCalled) and called.session
    text, form = _answer(command)
    event = events.ToolReturned(
        project=began.project,
        repeats=began.repeats,
        remembered=bool(text.strip()) and not began.repeats,
        call=at,
        ok=not command.error,
        milliseconds=_milliseconds(command),
        form=form,
    )
    return draft(event, called.session, text=text, speaker=(called.texts or {}).get("speaker"))


def _answer(command: Record | Finish) -> tuple[str, Form]:
    output = command.output
    if isinstance(command.error, str):
        return "\n".join([command.error, *([] if output is None else [as_text(output)])]), "text"
    if command.described or isinstance(output, str):
        return as_text(output), "description" if command.described else "text"
    return "" if output is None else as_text(output), "json"


def _milliseconds(command: Record | Finish) -> int | None:
    return None if command.seconds is None else round(command.seconds * 1000)


def set_values(command: SetValues, place: Place) -> list[Draft]:
    text = json.dumps(command.values, ensure_ascii=False)
    return [draft(events.ValuesSet(**place), command.session, text=text)]


def check_size(drafts: list[Draft]) -> None:
    size = max((len(text) for it in drafts for text in (it.texts or {}).values()), default=0)
    if size > limits.TEXT_CHARS:
        raise InvalidInput(
            "too_large", f"The step has {size:,} characters; the limit is {limits.TEXT_CHARS:,}."
        )
