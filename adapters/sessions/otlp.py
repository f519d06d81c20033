"""An OTLP request, as protobuf or JSON, as plain spans."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import InvalidInput

PROTOBUF = "application/x-protobuf"
_FAILED = (2, "2", "STATUS_CODE_ERROR")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Span(NamedTuple):
    trace: str
    id: str
    parent: str
    name: str
    start: datetime
    end: datetime
    attributes: dict[str, Any]
    """Its own, over those of its resource."""
    failure: str | None


def spans_in(body: bytes, type: str, encoding: str) -> list[Span]:
    from google.protobuf.message import DecodeError

    try:
        if encoding in ("gzip", "deflate"):
            unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
            body = unpacker.decompress(body, limits.BODY_BYTES)
            if unpacker.unconsumed_tail:
                raise InvalidInput(
                    "too_large", f"A request has at most {limits.BODY_BYTES:,} bytes."
                )
        request = _from_protobuf(body) if type == PROTOBUF else json.loads(body)
        return list(_spans(request, type == PROTOBUF))
    except json.JSONDecodeError as error:
        raise InvalidInput(
            "malformed", f"The body is not JSON: {error}. Protobuf is sent as {PROTOBUF}."
        ) from None
    except (
        DecodeError,
        zlib.error,
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        OverflowError,
        RecursionError,
    ):
        raise InvalidInput(
            "malformed", f"The body is not an OTLP trace request, as JSON or as {PROTOBUF}."
        ) from None


def _from_protobuf(body: bytes) -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    return MessageToDict(ExportTraceServiceRequest.FromString(body))


def _spans(request: dict[str, Any], in_base64: bool) -> Iterator[Span]:
    def id(text: str) -> str:
        return (base64.b64decode(text) if in_base64 else bytes.fromhex(text)).hex()

    for resource in request.get("resourceSpans", ()):
        shared = _attributes(resource.get("resource", {}).get("attributes"))
        for span in (
            it for scope in resource.get("scopeSpans", ()) for it in scope.get("spans", ())
        ):
            attributes = shared | _attributes(span.get("attributes"))
            start, end = (_time(span.get(it)) for it in ("startTimeUnixNano", "endTimeUnixNano"))
            ids = id(span["traceId"]), id(span["spanId"]), id(span.get("parentSpanId", ""))
            if not all(0 < len(it) <= 32 for it in ids[:2]):
                raise ValueError
            name = str(span.get("name", ""))
            yield Span(*ids, name, start, max(start, end), attributes, _failure(span, attributes))


def _time(nanoseconds: Any) -> datetime:
    return (
        _EPOCH + timedelta(microseconds=int(nanoseconds) // 1000)
        if nanoseconds
        else datetime.now(UTC)
    )


def _failure(span: dict[str, Any], attributes: dict[str, Any]) -> str | None:
    status = span.get("status") or {}
    if status.get("code") not in _FAILED and "error.type" not in attributes:
        return None
    raised = (
        _attributes(it.get("attributes")).get("exception.message") for it in span.get("events", ())
    )
    return str(
        status.get("message") or next(filter(None, raised), attributes.get("error.type", "failed"))
    )


def _attributes(pairs: Any) -> dict[str, Any]:
    return {str(it["key"]): _value(it.get("value") or {}) for it in pairs or ()}


def _value(given: dict[str, Any]) -> Any:
    match given:
        case {"intValue": number}:
            return int(number)
        case {"arrayValue": array}:
            return [_value(it) for it in array.get("values", ())]
        case {"kvlistValue": pairs}:
            return _attributes(pairs.get("values"))
    return next(iter(given.values()), None)
