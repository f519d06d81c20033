"""The operation table as MCP tools, in the agent's role."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from typing import Any, NamedTuple

import anyio
import msgspec
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from msgspec.structs import replace

from dreamledger.adapters.mcp import table, tools
from dreamledger.adapters.mcp.opening import Wire
from dreamledger.adapters.mcp.rulings import Rulings
from dreamledger.adapters.pool import Pool
from dreamledger.adapters.replies import failure
from dreamledger.adapters.schemas import input_schema
from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput, did_you_mean, quoted
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.engine.context import Confined
from dreamledger.engine.operations import Operation
from dreamledger.features.domains import OPERATIONS
from dreamledger.features.memory.recall import Recalled
from dreamledger.projections.memory.views import Hit
from dreamledger.projections.sessions.views import Transcript

Request = ServerRequestContext[Any, Any]

_TEXT_CHARS, _LONGEST_TEXT = 4000, 20_000
_STEPS, _STEP_CHARS = 30, 800


class Caller(NamedTuple):
    """Whom a server works for. The owner says so, and the model cannot say otherwise."""

    project: str | None = None
    all_projects: bool = True
    harness_session: Callable[[], str | None] = lambda: None
    own_session: str | None = None
    """For a harness that does not tell its own."""

    def arguments(
        self, operation: Operation[..., Any], call: types.CallToolRequestParams
    ) -> dict[str, Any]:
        given = dict(call.arguments or {})
        if "project" in operation.fields:
            given.setdefault("project", self.project)
        if operation.name == "session.show":
            given.setdefault("limit", _STEPS)
        # Outside memory, a session is one to read, and not the caller's own.
        if "session" in operation.fields and operation.name.startswith("memory."):
            told = _session_in(call) or self.harness_session()
            given["session"] = told or given.get("session") or self.own_session
        return given


def _session_in(call: types.CallToolRequestParams) -> Any:
    """Codex names the session in each call."""
    turn = (call.meta or {}).get("x-codex-turn-metadata")
    return turn.get("session_id") if isinstance(turn, dict) else None


def mcp_server(pool: Pool, sets: list[str], caller: Caller) -> Server[Any]:
    """A URL's query may set tools, project and all_projects."""
    rulings = Rulings(pool, lambda found: table.what_changed(_plain(found)))

    def asked(request: Request) -> tuple[dict[str, Operation[..., Any]], Caller]:
        query = getattr(request.request, "query_params", {})
        chosen = tools.sets_in(query["tools"], pool.operations) if "tools" in query else sets
        offered = tools.offered(chosen, pool.operations)
        if "project" in query:
            return offered, Caller(query["project"], query.get("all_projects") == "true")
        return offered, caller

    async def list_tools(request: Request, _: Any) -> types.ListToolsResult:
        try:
            offered, whose = asked(request)
        except InvalidInput as error:
            raise MCPError(types.INVALID_PARAMS, error.message) from None
        listed = tools.listed(offered, whose.all_projects)
        return types.ListToolsResult(tools=list(map(types.Tool.model_validate, listed)))

    async def call_tool(
        request: Request, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if call.request_state is not None:
            return _success(await rulings.answered(call))
        offered: dict[str, Operation[..., Any]] = {}
        try:
            offered, whose = asked(request)
            if (operation := offered.get(call.name)) is None:
                hint = did_you_mean(call.name, offered) or f" The tools are {', '.join(offered)}."
                raise InvalidInput(
                    "unknown_operation", f"There is no tool {quoted(call.name)}.{hint}"
                )
            given = whose.arguments(operation, call)
            if call.name == "quest_open" and "table_state" in offered and "campaign" not in given:
                given |= await anyio.to_thread.run_sync(table.campaign_in_play, pool)
            confined = None if whose.all_projects else Confined(whose.project)
            reply = await anyio.to_thread.run_sync(
                pool.answer, "agent", operation.name, given, confined
            )
        except DreamledgerError as error:
            text = types.TextContent(text=_in_tool_names(error.message, offered))
            is_misused = isinstance(error, InvalidInput) and call.name in offered
            if is_misused and call.name.startswith(table.GROUPS):
                text.text += table.arguments_of(
                    input_schema(offered[call.name], tools.NOT_THE_MODELS)
                )
            return types.CallToolResult(
                content=[text], structured_content=failure(error), is_error=True
            )
        found = reply["result"]
        if isinstance(found, Recalled):
            found = replace(found, hits=[_to_the_point(hit) for hit in found.hits])
        elif isinstance(found, Transcript):
            found = replace(found, steps=list(map(_in_short, found.steps)))
        result = _plain(found) | ({"masked": reply["masked"]} if "masked" in reply else {})
        if operation.name == "quest.complete" and "table_state" in offered:
            result["notice"] = "The card is the user's own profile. No character gains a level."
        if not operation.name.startswith("table."):
            return _success(result)
        ruled = await rulings.put(request, table.what_changed(result), given)
        return _success(ruled) if isinstance(ruled, dict) else ruled

    async def list_prompts(request: Request, _: Any) -> types.ListPromptsResult:
        prompts = [types.Prompt(name=name, description=it) for name, it in tools.PROMPTS.items()]
        return types.ListPromptsResult(prompts=prompts)

    async def get_prompt(
        request: Request, wanted: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if wanted.name not in tools.PROMPTS:
            raise MCPError(types.INVALID_PARAMS, f"The prompts are {' and '.join(tools.PROMPTS)}.")
        given = {"name": wanted.name}
        guide = await anyio.to_thread.run_sync(pool.answer, "agent", "table.guide", given)
        content = types.TextContent(text=guide["result"].text)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    return Server(
        "dreamledger",
        version=tools.server_info()["version"],
        instructions=tools.instructions(sets),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def _plain(found: Any) -> dict[str, Any]:
    result = _lean(msgspec.to_builtins(found, str_keys=True))
    return result if isinstance(result, dict) else {"result": result}


def _success(result: dict[str, Any]) -> types.CallToolResult:
    text = types.TextContent(text=msgspec.json.encode(result).decode())
    return types.CallToolResult(content=[text], structured_content=result)


def _in_tool_names(message: str, offered: Container[str]) -> str:
    """Without pointing to a tool that the model does not have."""
    message = re.sub(
        r" See ([a-z]+)\.([a-z_]+)\.", lambda it: it[0] * (f"{it[1]}_{it[2]}" in offered), message
    )
    return re.sub(
        r"\b[a-z]+\.[a-z_]+\b",
        lambda it: it[0].replace(".", "_") if it[0] in OPERATIONS else it[0],
        message,
    )


def _lean(value: Any) -> Any:
    """Without nulls or very long texts, which a model would pay for."""
    if isinstance(value, list | tuple):
        return [_lean(each) for each in value]
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return value[:_LONGEST_TEXT] + "…"
    if not isinstance(value, dict):
        return value
    return {name: _lean(inner) for name, inner in value.items() if inner is not None}


def _to_the_point(hit: Hit) -> Hit:
    """A long memory is cut down to the passage that matched."""
    is_long = hit.passage and len(hit.text or "") > _TEXT_CHARS
    return replace(hit, text=f"… {hit.passage} …" if is_long else hit.text, passage=None)


def _in_short(step: SessionStep) -> SessionStep:
    text = step.text and (step.text[:_STEP_CHARS] + "…" * (len(step.text) > _STEP_CHARS))
    return replace(step, text=text, input=None, output=None, diff=None)


def serve_stdio(server: Server[Any], wire: Wire) -> None:
    async def serve() -> None:
        file: Any = wire
        async with stdio_server(anyio.AsyncFile(file), anyio.AsyncFile(file)) as (
            incoming,
            outgoing,
        ):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
