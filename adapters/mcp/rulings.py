"""A ruling is put to the player in the harness, where its client can ask."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from dreamledger.adapters.pool import Pool
from dreamledger.domain.ledger.errors import DreamledgerError

Reply = dict[str, Any]

_YES_OR_NO: dict[str, Any] = {"type": "object", "properties": {}}
_ASKS_BY_RETRY = "2026-07-28"
"""From this version of the protocol, a client brings the answer by sending its call again."""


class Rulings:
    def __init__(self, pool: Pool, as_reply: Callable[[Any], Reply]) -> None:
        self._pool, self._as_reply = pool, as_reply
        self._asked: dict[str, tuple[Reply, str | None]] = {}

    async def put(
        self, request: ServerRequestContext[Any, Any], reply: Reply, given: dict[str, Any]
    ) -> Reply | types.InputRequiredResult:
        """Nothing is asked over HTTP, where the agent's token alone could then answer."""
        question, client = _question(reply, given), request.session.client_capabilities
        if question is None or request.request is not None or not (client and client.elicitation):
            return reply
        if request.protocol_version >= _ASKS_BY_RETRY:
            self._asked[state := secrets.token_hex()] = reply, given.get("campaign")
            form = types.ElicitRequestFormParams(message=question, requested_schema=_YES_OR_NO)
            return types.InputRequiredResult(
                input_requests={"ruling": types.ElicitRequest(params=form)}, request_state=state
            )
        try:
            said = await request.session.elicit_form(question, _YES_OR_NO, request.request_id)
        except MCPError:
            return reply
        return await self._settle(reply, given.get("campaign"), said)

    async def answered(self, call: types.CallToolRequestParams) -> Reply:
        """The call is not made a second time."""
        if (asked := self._asked.pop(call.request_state or "", None)) is None:
            raise MCPError(types.INVALID_PARAMS, "No such ruling was put. See table_state.")
        return await self._settle(*asked, (call.input_responses or {}).get("ruling"))

    async def _settle(self, reply: Reply, campaign: str | None, said: object) -> Reply:
        if not isinstance(said, types.ElicitResult) or said.action == "cancel":
            return reply
        answer = {"id": reply["id"], "reject": said.action != "accept", "campaign": campaign}
        try:
            done = await anyio.to_thread.run_sync(
                self._pool.answer, "player", "table.answer", answer
            )
        except DreamledgerError:  # It has been answered elsewhere meanwhile.
            return reply
        status = "rejected" if answer["reject"] else "applied"
        return self._as_reply(done["result"]) | {"status": status}


def _question(reply: Reply, given: dict[str, Any]) -> str | None:
    """What to ask the player, if the reply is a ruling that they may see."""
    if reply.get("status") != "proposed" or reply["events"][0].get("hidden"):
        return None
    is_withheld = len(reply["events"]) > 1
    why = None if is_withheld else given.get("reason") or given.get("task")
    return f"The game master rules: {reply['events'][0]['summary']}" + f" ({why})" * bool(why)
