"""Through the SDK's own client."""

import io
import json
import subprocess
import sys

import anyio
import httpx2
import pytest
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

from dreamledger.adapters.mcp import opening
from support.daemon import serving
from support.mcp_client import over_stdio, use


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def test_a_coding_session(folder, ledger, tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    (tmp_path / "shop" / "src").mkdir()

    async def session():
        async with over_stdio(folder, tmp_path / "shop" / "src") as client:
            tools = (await client.list_tools()).tools
            assert len(tools) == 11
            assert len(json.dumps([it.model_dump(exclude_none=True) for it in tools])) < 7600
            assert (await use(client, "memory_recall", query="anything"))["hits"] == []
            ledger.memory.observe("Never force-push", layer="directive")
            ledger.memory.observe("The port is 1", project="another")
            assert "Never force-push" in (await use(client, "memory_brief"))["text"]
            wrong = await use(client, "memory_observe", text="The port is 80")
            await use(client, "memory_correct", id=wrong["id"], text="The port is 8080")
            hits = (await use(client, "memory_recall", query="port"))["hits"]
            assert [(it["text"], it["source"]) for it in hits] == [
                ("The port is 8080", "assistant")
            ]
            assert "memory_propose" in await refusal(
                client, "memory_observe", text="a", layer="directive"
            )
            await use(client, "memory_propose", text="Run the linter first")
            assert "'query'" in await refusal(client, "memory_recall", qeury="port")
            assert "owner" in await refusal(client, "memory_observe", text="a", time="2020-01-01")
            assert "no tool" in await refusal(client, "ledger_erase", id=wrong["id"])

    anyio.run(session)
    [proposed] = ledger.memory.list(proposed=True).memories
    assert proposed.project == str(tmp_path / "shop")


def test_a_whole_fight(folder, ledger, tmp_path):
    async def fight():
        async with over_stdio(folder, tmp_path, "--tools", "table") as client:
            for name in ("contract", "persona"):
                assert len((await client.get_prompt(name)).messages[0].content.text) > 500
            await use(client, "table_open", campaign="keep")
            await use(client, "table_add", name="ash", max_hp=900, ac=12)
            await use(client, "table_add", name="rat", max_hp=12, ac=5, kind="monster")
            await use(client, "table_initiative")
            assert "900" in await refusal(client, "table_narrate", text="Ash is at 7/900 HP.")
            for _ in range(100):
                state = await use(client, "table_state")
                if state["creatures"]["rat"]["life"] == "dead":
                    break
                who = state["fight"]["turn"]
                target = "rat" if who == "ash" else "ash"
                blow = {"ability": "str", "damage": "1d6 piercing"}
                await use(client, "table_attack", who=who, target=target, **blow)
                await use(client, "table_next")
            await use(client, "table_narrate", text="The rat lies still.")
            await use(client, "table_close")
            assert (await use(client, "ledger_audit"))["ok"]

    anyio.run(fight)
    assert ledger.table.state().creatures["rat"].hp == 0


def test_results_are_shortened_and_lessons_stay_in_their_project(folder, ledger, tmp_path):
    ledger.memory.observe("Nothing of note. " * 400 + "The zeppelin left.")

    async def session():
        async with over_stdio(folder, tmp_path, "--tools", "all") as client:
            [hit] = (await use(client, "memory_recall", query="zeppelin"))["hits"]
            assert "zeppelin" in hit["text"] and len(hit["text"]) < 4000 and "passage" not in hit
            await use(client, "table_open", campaign="keep")
            ash = await use(client, "table_add", name="ash", max_hp=9, ac=9, items=["passage"])
            assert ash["items"] == {"passage": 1}
            await use(client, "saga_generate", agent="mole", success=False, log=["it broke"])

    anyio.run(session)
    lessons = ledger.memory.list(layer="consolidated").memories
    assert {it.project for it in lessons} == {str(tmp_path)}


def test_over_http_even_the_owners_token_is_only_the_agent(folder, ledger):
    async def session(daemon):
        headers = {"Authorization": f"Bearer {daemon.tokens['owner']}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
            url = f"{daemon.url}/mcp?tools=all&project=shop"
            async with Client(streamable_http_client(url, http_client=http)) as client:
                tools = (await client.list_tools()).tools
                assert {"quest_open", "table_roll", "tree_place"} < {it.name for it in tools}
                assert all(
                    len(it.description) < 400 and "$ref" not in str(it.input_schema) for it in tools
                )
                await use(client, "memory_observe", text="Over HTTP")

    with serving(folder) as daemon:
        anyio.run(session, daemon)
    assert (ledger.log().events[-1].role, ledger.memory.list().memories[0].project) == (
        "agent",
        "shop",
    )


def test_a_server_keeps_to_its_project_unless_the_owner_widens_it(folder, ledger, tmp_path):
    for name in "ab":
        (tmp_path / name / ".git").mkdir(parents=True)
    theirs = ledger.memory.observe(
        "The vault opens at six", project=str(tmp_path / "a"), session="s"
    )
    saga = ledger.saga.generate("mole", success=True, log=["vault"], project=str(tmp_path / "a"))
    everyones = ledger.memory.observe("A vault is a kind of room")

    async def session():
        async with over_stdio(folder, tmp_path / "b", "--tools", "all") as client:
            hits = (await use(client, "memory_recall", query="vault", project=None))["hits"]
            assert [it["id"] for it in hits] == [everyones.id]
            assert "six" not in str(
                await use(client, "memory_dossier", entity="vault", project=None)
            )
            assert "keeps to" in await refusal(client, "memory_recall", query="a", project="../a")
            assert "keeps to" in await refusal(client, "memory_observe", text="a", project="../a")
            assert "no memory" in await refusal(client, "memory_correct", id=theirs.id, text="a")
            assert "global" in await refusal(client, "memory_archive", id=everyones.id)
            assert "no saga" in await refusal(client, "saga_show", id=saga.id)
            assert "no events" in await refusal(client, "saga_critique", session="s")
            await use(client, "memory_observe", text="Mine", project=None)
        async with over_stdio(folder, tmp_path / "b", "--all-projects") as client:
            assert "six" in str(await use(client, "memory_recall", query="vault", project=None))

    anyio.run(session)
    [mine] = (it for it in ledger.memory.list().memories if it.text == "Mine")
    assert mine.project == str(tmp_path / "b")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_ruling_is_put_to_the_player(folder, ledger, tmp_path, mode):
    ledger.table.open("keep")
    ledger.table.add("Seren", max_hp=20, ac=10)
    asked, answers = [], iter(["accept", "decline", "cancel"])

    async def player(context, params):
        asked.append(params.message)
        return types.ElicitResult(action=next(answers))

    async def play():
        options = {"elicitation_callback": player, "mode": mode}
        async with over_stdio(folder, tmp_path, "--tools", "table", **options) as client:
            given = {"target": "Seren", "amount": 4, "ruling": True, "type": "bludgeoning"}
            given["reason"] = "a loose slate"
            return [(await use(client, "table_damage", **given))["status"] for _ in range(3)]

    assert anyio.run(play) == ["applied", "rejected", "proposed"]
    assert len(asked) == 3 and "a loose slate" in asked[0]
    assert ledger.table.state().creatures["Seren"].hp == 16


@pytest.mark.parametrize("version", ["2024-11-05", "2025-11-25", "2026-07-28"])
def test_the_first_answers_need_no_sdk_and_are_those_that_it_would_give(folder, version):
    client, space = {"name": "test", "version": "0"}, "io.modelcontextprotocol/"
    about = {"protocolVersion": version, "clientInfo": client}
    meta = {
        "_meta": {space + it: value for it, value in (about | {"clientCapabilities": {}}).items()}
    }
    opening = [{"id": 1, "method": "server/discover", "params": meta}]
    if version < "2026":
        meta, start = {}, {"id": 1, "method": "initialize", "params": about | {"capabilities": {}}}
        opening = [start, {"method": "notifications/initialized"}]
    lists = [{"id": it, "method": f"{it}/list", "params": meta} for it in ("prompts", "tools")]
    call = {"id": 2, "method": "tools/call", "params": meta | {"name": "memory_brief"}}

    def answers(change, *messages):
        code = f"import sys; {change}; from dreamledger.__main__ import main; main()"
        command = [sys.executable, "-c", code, "--ledger", folder, "mcp", "--tools", "all"]
        pipe, found = subprocess.PIPE, []
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
                found += [json.loads(server.stdout.readline())] if "id" in message else []
        return found

    early = answers("sys.modules['mcp'] = None", *opening, *lists)
    never = "from dreamledger.adapters.mcp import opening; opening.open_with = lambda *_: True"
    by_the_sdk = answers(never, *opening, *lists, call)
    assert early == by_the_sdk[:-1] and "result" in by_the_sdk[-1]
    assert answers("pass", *opening, *lists, call) == by_the_sdk


def test_a_line_past_the_limit_is_passed_over(monkeypatch):
    monkeypatch.setattr(opening, "LINE_CHARS", 4)
    wire = opening.Wire.__new__(opening.Wire)
    wire._incoming = io.BytesIO(b"abc\n" + b"x" * 11 + b"\nok\n")
    assert [wire.next_line() for _ in range(4)] == [b"abc\n", b"too long\n", b"ok\n", b""]
