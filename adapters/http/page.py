"""The routes that only the page uses. Each answers as an operation does."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dreamledger.adapters.pool import Pool
from dreamledger.adapters.web import reading
from dreamledger.domain.ledger.errors import InvalidInput, Refused
from dreamledger.domain.ledger.record import Role
from dreamledger.domain.sagas import language
from dreamledger.projections.sessions import exports

_ALL_STEPS = 2**53
Reply = dict[str, Any]


def _transcript(pool: Pool, given: Reply) -> Reply:
    reply = pool.answer("owner", "session.show", given)
    return reply | {"result": reading.readable(reply["result"])}


def _export(pool: Pool, given: Reply) -> Reply:
    """The file's content, for the browser to save."""
    if (form := exports.FORMS.get(str(given.pop("form", None)))) is None:
        raise InvalidInput("invalid_argument", "form is html or jsonl.")
    reply = pool.answer("owner", "session.show", given | {"limit": _ALL_STEPS})
    whole = reply["result"]
    return reply | {
        "result": "".join(form.write(whole.session, map(exports.own, whole.steps), None))
    }


def _saga(pool: Pool, given: Reply) -> Reply:
    """Its lines as verbs and plain words."""
    reply = pool.answer("owner", "saga.show", given)
    saga = reply["result"]
    lines = [it._asdict() for it in language.parse(saga.commands)] if saga.commands else []
    return reply | {"result": {"lines": lines, "cites": saga.cites, "lessons": saga.lessons}}


def _markdown(pool: Pool, given: Reply) -> Reply:
    if not isinstance(text := given.get("text"), str):
        raise InvalidInput("invalid_argument", "Give text.")
    return {"ok": True, "result": reading.markdown(text)}


_ROUTES: dict[str, Callable[[Pool, Reply], Reply]] = {
    "transcript": _transcript,
    "export": _export,
    "saga": _saga,
    "markdown": _markdown,
}


def answer(pool: Pool, role: Role, name: str, given: Reply) -> Reply:
    if role != "owner":
        raise Refused("forbidden", "These routes are for the owner's page.")
    if name not in _ROUTES:
        raise Refused("not_found", f"The page's routes are {', '.join(_ROUTES)}.")
    return _ROUTES[name](pool, given)
