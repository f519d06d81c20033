"""`@dreamledger.model` and `@dreamledger.tool`. Outside a run, the function is only called."""

from __future__ import annotations

import asyncio
import inspect
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, TypeVar, cast, overload

from dreamledger.api import answers
from dreamledger.api.run import CURRENT, OPEN_RERUNS, Cancelled, Inside, Kind, Run
from dreamledger.domain.ledger.errors import Diverged, InvalidInput

_PATIENCE = 5
F = TypeVar("F", bound=Callable[..., Any])


class _Call:
    """One live call. A tool's is recorded as it begins, so that a crash leaves its trace."""

    def __init__(
        self, run: Run, kind: Kind, name: str, given: Any, function: Callable[..., Any]
    ) -> None:
        self._run, self._kind, self._function = run, kind, function
        self._asked = {"name": name, "input": given}
        self._id = run.record(kind, pending=True, **self._asked) if kind == "tool" else None
        self._began = time.monotonic()

    @contextmanager
    def entered(self) -> Iterator[None]:
        token = CURRENT.set(Inside(self._run, self._id) if self._id else CURRENT.get())
        try:
            yield
        finally:
            CURRENT.reset(token)

    def returned(self, result: Any) -> None:
        seconds, output = time.monotonic() - self._began, answers.plain(result)
        described = not answers.survives(result, output, self._function)
        self._end({"output": output, "described": described, "seconds": seconds})

    def failed(self, error: BaseException) -> None:
        ending = {"error": answers.failure(error), "output": answers.particulars(error)}
        self._end(ending | {"seconds": time.monotonic() - self._began})

    def _end(self, ending: dict[str, Any]) -> None:
        if self._kind == "model":
            tokens = answers.usage_in(ending.get("output"))
            self._run.record("model", tokens=tokens, **self._asked, **ending)
        elif self._id:
            self._run.write("session.finish", {"id": self._id, **ending})


def _current_run(name: str) -> Run | None:
    inside = CURRENT.get()
    if inside is None and OPEN_RERUNS:
        raise Diverged(
            "diverged",
            f"{name} was called outside the re-run, perhaps in another thread, and would be live."
            " Start threads with asyncio.to_thread or contextvars.copy_context().run.",
        )
    return inside.run if inside else None


def _recorded(kind: Kind, function: F, name: str | None) -> F:
    label, signature = name or getattr(function, "__name__", kind), inspect.signature(function)
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise InvalidInput(
            "invalid_argument",
            f"{label} is a generator. Decorate one that returns the whole answer.",
        )

    def begin(run: Run, values: Any, named: Any) -> _Call | Callable[[], Any]:
        """A live call, or what gives the recorded answer."""
        arguments = dict(signature.bind(*values, **named).arguments)
        for it in signature.parameters.values():
            if it.kind is it.VAR_KEYWORD:
                arguments |= arguments.pop(it.name, {})
            elif arguments.get(it.name, it) is it.default:
                del arguments[it.name]
        arguments.pop("self", None)
        given, step = run.asking(kind, label, arguments)
        return (
            partial(run.repeat, step, function)
            if step
            else _Call(run, kind, label, given, function)
        )

    @wraps(function)
    def calling(*values: Any, **named: Any) -> Any:
        if (run := _current_run(label)) is None:
            return function(*values, **named)
        if not isinstance(call := begin(run, values, named), _Call):
            return call()
        try:
            with call.entered():
                result = function(*values, **named)
        except BaseException as error:
            call.failed(error)
            raise
        call.returned(result)
        return result

    @wraps(function)
    async def awaiting(*values: Any, **named: Any) -> Any:
        if (run := _current_run(label)) is None:
            return await function(*values, **named)
        # The ledger may be locked, and the event loop must not wait for it.
        if not isinstance(call := await asyncio.to_thread(begin, run, values, named), _Call):
            answer = await asyncio.to_thread(call)
            if isinstance(answer, Cancelled):
                await asyncio.sleep(answer.seconds + _PATIENCE)  # For whoever cancelled it then.
                raise Diverged("diverged", f"{label} was cancelled in the recording, but not now.")
            return answer
        try:
            with call.entered():
                result = await function(*values, **named)
        except BaseException as error:
            await asyncio.to_thread(call.failed, error)
            raise
        await asyncio.to_thread(call.returned, result)
        return result

    return cast(F, awaiting if inspect.iscoroutinefunction(function) else calling)


class _Decorator:
    def __init__(self, kind: Kind) -> None:
        self._kind = kind

    @overload
    def __call__(self, function: F, /, *, name: str | None = None) -> F: ...
    @overload
    def __call__(self, /, *, name: str | None = None) -> Callable[[F], F]: ...
    def __call__(self, function: Any = None, /, *, name: str | None = None) -> Any:
        """Records each call of a function, sync or async, under `name` or the function's own."""
        if function is None:
            return partial(_recorded, self._kind, name=name)
        return _recorded(self._kind, function, name)


model, tool = _Decorator("model"), _Decorator("tool")
