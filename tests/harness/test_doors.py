"""One scenario through each door, and many doors at once."""

import json
import random
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from threading import Thread

import anyio
import uvicorn
from mcp import Client

from dreamledger import Ledger
from dreamledger.adapters import bootstrap
from dreamledger.adapters.http.routes import application
from dreamledger.adapters.mcp.server import Caller, mcp_server
from dreamledger.adapters.pool import Pool
from support.daemon import Daemon
from support.ledgers import open_ledger, texts
from support.processes import COMMAND, run_apart, run_here

SCENARIO = [
    ("memory.observe", {"text": "The toll is two silver", "project": "road"}),
    ("memory.recall", {"query": "toll"}),
    ("quest.open", {"title": "Find the miller", "due": "2h"}),
    ("table.open", {"campaign": "mill"}),
    ("table.add", {"name": "ash", "max_hp": 20, "ac": 14}),
    ("table.roll", {"dice": "4d20", "reason": "luck"}),
    ("progress.record", {"event": "calendar"}),
    ("saga.generate", {"agent": "scout", "success": True, "log": ["Went north"]}),
]


def by_python(open, folder, monkeypatch):
    with Ledger(open(), "agent") as ledger:
        for name, arguments in SCENARIO:
            group, verb = name.split(".")
            getattr(getattr(ledger, group), verb)(**arguments)


def by_cli(open, folder, monkeypatch):
    monkeypatch.setattr("dreamledger.adapters.cli.session.open_engine", lambda *_, **__: open())
    for name, arguments in SCENARIO:
        words = []
        for option, value in arguments.items():
            words.append("--" + option.replace("_", "-"))
            words += (
                [] if value is True else [json.dumps(value) if isinstance(value, list) else value]
            )
        assert run_here("--ledger", folder, "--role", "agent", *name.split("."), *words).status == 0


def by_mcp(open, folder, monkeypatch):
    async def session(pool):
        async with Client(
            mcp_server(pool, ["memory", "table", "progress", "trees"], Caller())
        ) as client:
            for name, arguments in SCENARIO:
                assert not (await client.call_tool(name.replace(".", "_"), arguments)).is_error

    with closing(Pool(open)) as pool:
        anyio.run(session, pool)


def by_http(open, folder, monkeypatch):
    with closing(Pool(open)) as pool, socket.create_server(("127.0.0.1", 0)) as listener:
        app = application(pool, {"secret": "agent"})
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            daemon = Daemon(f"http://127.0.0.1:{listener.getsockname()[1]}", {"agent": "secret"})
            for name, arguments in SCENARIO:
                daemon.call(name, "agent", **arguments)
        finally:
            server.should_exit = True
            thread.join()


def test_every_door_gives_the_same_state_and_the_same_bytes(tmp_path, monkeypatch):
    ends = set()
    for door in (by_python, by_cli, by_mcp, by_http):
        folder, entropy = tmp_path / door.__name__, random.Random(1).randbytes

        def open(folder=folder, entropy=entropy):
            return bootstrap.open_engine(
                folder, clock=lambda: datetime(2026, 3, 1, tzinfo=UTC), entropy=entropy
            )

        door(open, folder, monkeypatch)
        with open_ledger(folder) as ledger:
            replayed = ledger.replay()
        assert replayed.position > len(SCENARIO)
        ends.add((replayed.digest, replayed.head))
    assert len(ends) == 1


def test_ten_sessions_writing_during_a_dream_lose_nothing(ledger, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    ledger.append(
        {"op": "memory.observe", "text": f"The svc{n // 2} API listens on port {n // 2}"}
        for n in range(3000)
    )

    def hook(event, **fields):
        payload = json.dumps({"hook_event_name": event, **fields})
        assert run_apart("--ledger", folder, "hook", stdin=payload).status == 0

    def session(number):
        for turn in range(3):
            hook("Stop", session_id=f"s{number}", last_assistant_message=f"Reply {number}.{turn}?")

    dreaming = [*COMMAND, "--ledger", folder, "dream"]
    with (
        subprocess.Popen(dreaming, stdout=subprocess.DEVNULL) as dream,
        ThreadPoolExecutor(10) as pool,
    ):
        list(pool.map(session, range(10)))
    hook("Notification")
    replies = [text for text in texts(ledger.memory.list()) if text.startswith("Reply")]
    assert sorted(replies) == [
        f"Reply {number}.{turn}?" for number in range(10) for turn in range(3)
    ]
    assert dream.returncode == 0 and ledger.verify().ok
