"""Records as people and programs see them. Damaged and unknown ones can be looked at too."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import msgspec

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.ledger.record import Audience, Role, Seal, Texts
from dreamledger.domain.ledger.schema import Schema
from dreamledger.domain.ledger.state import State


class EventView(msgspec.Struct, frozen=True, kw_only=True):
    position: int
    id: str
    type: str
    version: int
    summary: str
    command: str
    role: Role
    session: str | None
    audience: Audience
    causes: tuple[int, ...]
    recorded: datetime
    happened: datetime
    data: dict[str, Any]
    text: Texts
    erased: bool
    hash: str
    prev: str
    problem: str | None


def event_view(schema: Schema[State], position: int, record: bytes, seal: Seal) -> EventView:
    hash, _, text_part = chain.split(record)
    data: dict[str, Any] = {}
    texts: Texts = {}
    said, problem = "", None
    try:
        data = msgspec.json.decode(seal.data, type=dict[str, Any])
        said = schema.summary(schema.decode(seal))
    except StorageError as error:
        problem = error.message
    except (ValueError, RecursionError):
        problem = chain.Broken.at(position, "cannot be read").message
    try:
        texts = chain.read_texts(seal, text_part)
        chain.unseal(position, record)
    except StorageError as error:
        problem = error.message
    return EventView(
        position=position,
        id=seal.id,
        type=seal.type,
        version=seal.version,
        summary=said,
        command=seal.command,
        role=seal.role,
        session=seal.session,
        audience=seal.audience,
        causes=seal.causes,
        recorded=seal.recorded,
        happened=seal.happened,
        data=data,
        text=texts,
        erased=seal.text is not None and not text_part,
        hash=hash.decode(errors="replace"),
        prev=seal.prev,
        problem=problem,
    )
