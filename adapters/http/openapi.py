"""The OpenAPI description, from the operation table."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

import msgspec

from dreamledger.adapters.schemas import without
from dreamledger.engine.operations import OperationTable

Json = dict[str, Any]


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _answer(result: Json) -> Json:
    answer = _object(ok={"const": True}, position={"type": "integer"}, result=result)
    about = "The secrets and private spans that were masked in the arguments, if any were."
    answer["properties"]["masked"] = {"type": "integer", "description": about}
    return answer


def _json(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _route(id: str, summary: str, reply: Json, body: Json | None = None, **more: Any) -> Json:
    failed = _json({"$ref": "#/components/schemas/Failure"})
    responses = {
        "200": {"description": "Done.", **(reply if "content" in reply else _json(reply))},
        "default": {"description": "Bad input, a refusal or a fault.", **failed},
    }
    request = {"requestBody": _json(body)} if body else {}
    return {"operationId": id, "summary": summary, **request, "responses": responses, **more}


def openapi(operations: OperationTable) -> Json:
    rows = list(operations.values())
    references, schemas = msgspec.json.schema_components(
        [shape for row in rows for shape in (row.arguments, row.result)],
        ref_template="#/components/schemas/{name}",
    )
    pairs = zip(references[::2], references[1::2], strict=True)
    shapes = {row.name: pair for row, pair in zip(rows, pairs, strict=True)}
    text, number = {"type": "string"}, {"type": "integer"}
    time = {"type": ["string", "null"], "examples": ["03:00"]}
    paths = {
        f"/api/v1/ops/{row.name}": {
            "post": _route(
                row.name,
                row.summary,
                _answer(shapes[row.name][1]),
                shapes[row.name][0],
                tags=[row.name.partition(".")[0]],
                description=f"For the {' or the '.join(row.roles)}.",
            )
        }
        for row in rows
    }
    recording, recorded = shapes["progress.record"]
    paths |= {
        "/health": {
            "get": _route("health", "Whether the daemon is up.", {"type": "object"}, security=[])
        },
        "/api/v1/role": {"get": _route("role", "The token's role.", _object(role=text))},
        "/api/v1/events": {
            "get": _route(
                "events",
                "Events as they come. It resumes after a position, or after Last-Event-ID.",
                {"content": {"text/event-stream": {}}},
                parameters=[{"name": "after", "in": "query", "schema": number}],
            )
        },
        "/v1/traces": {
            "post": _route(
                "traces",
                "Record OpenTelemetry GenAI spans as sessions: OTLP, as JSON or protobuf.",
                {"type": "object"},
                {"type": "object"},
            )
        },
        "/dreamlayer/saga": {"get": _route("saga", "The profile.", shapes["progress.profile"][1])},
        "/dreamlayer/saga/record": {
            "post": _route("record", "Record an event.", recorded, recording)
        },
        "/api/v1/root/{rootId}/dream-time": {
            "post": _route(
                "dreamTime",
                "Set a tree's dream time, or disable it with null.",
                _object(success={"const": True}, dreamTime=time),
                {"type": "object", "properties": {"dreamTime": time}},
                parameters=[{"name": "rootId", "in": "path", "required": True, "schema": text}],
            )
        },
    }
    schemas["Failure"] = _object(ok={"const": False}, error=_object(code=text, message=text))
    return {
        "openapi": "3.1.0",
        "info": {"title": "dreamledger", "version": version("dreamledger")},
        "paths": paths,
        "components": {
            # The patterns are in Python's dialect, not ECMAScript's.
            "schemas": without(schemas, ["pattern"], in_names=True),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}],
    }
