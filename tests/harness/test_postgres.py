import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psycopg
import pytest

from support.ledgers import fails, files_holding, length, open_ledger, real_clock, tell_story, texts
from support.processes import COMMAND, as_lines


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def machine(url, tmp_path):
    """Makes another folder for the same ledger."""

    def make(name):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.toml").write_text(f"timezone = 'UTC'\nstore = '{url}'\n")
        return tmp_path / name

    return make


def test_two_machines_share_a_ledger_and_its_dice(machine):
    with open_ledger(machine("a")) as a, open_ledger(machine("b")) as b:
        with fails("no_ledger"):
            a.log()
        tell_story(a)
        assert b.table.roll("1d20", reason="luck").total
        assert "mill burned" in texts(b.memory.recall("burned"))[0]
        a.table.close()
        assert a.replay().digest == b.replay().digest
        assert b.audit().ok and b.doctor().ok and b.sql("from creatures").rows


def test_a_ledger_moves_between_the_stores_with_its_head(story, machine, tmp_path):
    head = story.export(tmp_path / "out.jsonl").head
    with open_ledger(machine("a")) as shared, open_ledger(tmp_path / "back") as back:
        assert shared.import_(tmp_path / "out.jsonl").head == shared.verify().head == head
        shared.export(tmp_path / "again.jsonl")
        assert back.import_(tmp_path / "again.jsonl").head == head


def test_a_backup_and_a_fork_need_no_server(machine, tmp_path, postgres):
    with open_ledger(machine("a")) as a:
        tell_story(a)
        head = a.backup(tmp_path / "copy").head
        a.fork(tmp_path / "fork", at=3)
        a.memory.observe("later")
    with open_ledger(tmp_path / "copy") as copy, open_ledger(tmp_path / "fork") as fork:
        assert copy.verify().head == head and fork.verify().ok
        assert (tmp_path / "copy" / "dice.keys").exists()


def test_erasure_reaches_the_table_and_each_machines_projections(machine, postgres):
    one, two = machine("a"), machine("b")
    with open_ledger(one) as a, open_ledger(two) as b:
        id = a.memory.observe("The Zanzibarqux treaty " * 500).id
        b.memory.recall("treaty")
        assert "write-ahead log" in a.erase(id).out_of_reach
    assert files_holding(two, "Zanzibarqux")
    with open_ledger(two) as b:
        b.memory.observe("any write")
        assert b.verify().ok
    with psycopg.connect(postgres.url("postgres")) as connection:
        connection.execute("CHECKPOINT")
    for folder in (one, two, postgres.home / "data" / "base"):
        assert files_holding(folder, "Zanzibarqux") == []


def on_the_server(postgres, url, word):
    with psycopg.connect(url) as connection:
        connection.execute("CHECKPOINT")
        [(oid,)] = connection.execute("SELECT oid FROM pg_database WHERE datname = current_catalog")
    return files_holding(postgres.home / "data" / "base" / str(oid), word)


def test_an_open_snapshot_leaves_an_erasure_unfinished(machine, url, postgres):
    with open_ledger(machine("a")) as a, psycopg.connect(url, autocommit=True) as reader:
        id = a.memory.observe("The Quuxmarsh treaty").id
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        assert "snapshot" in a.erase(id).unfinished and not a.doctor().ok
        assert on_the_server(postgres, url, "Quuxmarsh")
        reader.execute("COMMIT")
        assert a.doctor().ok and not on_the_server(postgres, url, "Quuxmarsh")


def test_a_role_that_cannot_rewrite_the_table_leaves_it_to_the_owner(machine, url, postgres):
    settings = machine("b") / "config.toml"
    settings.write_text(settings.read_text().replace("test@", "guest@"))
    with open_ledger(machine("a")) as owner, open_ledger(settings.parent) as guest:
        id = owner.memory.observe("The Quuxfell treaty").id
        with psycopg.connect(url) as connection:
            connection.execute(
                "CREATE ROLE guest LOGIN; GRANT USAGE ON SCHEMA dreamledger TO guest;"
                "GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA dreamledger TO guest"
            )
        assert "Only test" in guest.erase(id).unfinished and not guest.doctor().ok
        assert on_the_server(postgres, url, "Quuxfell")
        assert owner.doctor().ok and guest.doctor().ok
        assert not on_the_server(postgres, url, "Quuxfell")


def test_a_damaged_table_is_salvaged_and_restored(machine, url, tmp_path):
    with open_ledger(folder := machine("a")) as a:
        for text in ("one", "two", "three"):
            a.memory.observe(text)
        with psycopg.connect(url) as connection:
            connection.execute(
                "SET session_replication_role = replica; UPDATE dreamledger.stored_events"
                " SET state = 'spoilt' WHERE originator_version = 3"
            )
        assert not a.verify().ok
        a.salvage(tmp_path / "saved")
        a.restore(tmp_path / "saved")
    with open_ledger(folder) as a:
        assert a.verify().ok and texts(a.memory.list()) == ["one", "three"]


def test_the_table_refuses_accidents(machine, url):
    with open_ledger(machine("a")) as a:
        a.memory.observe("kept")
    for statement in ("DELETE FROM", "TRUNCATE"):
        with psycopg.connect(url) as connection, pytest.raises(psycopg.Error, match="nothing else"):
            connection.execute(f"{statement} dreamledger.stored_events")


def test_one_dream_at_a_time_across_machines(machine):
    with open_ledger(machine("a")) as a, open_ledger(machine("b")) as b:
        a.memory.observe("hello")
        with a._engine.ports.store.exclusive("dream-memory", wait=False), fails("already_dreaming"):
            b.dream.run()
        assert b.dream.run().id


@pytest.mark.parametrize("url", ["me:hunter2@/db?host={}", "/db?host={}&user=a@b&password=hunter2"])
def test_a_server_that_is_not_there_is_named_without_its_password(configured, tmp_path, url):
    ledger = configured(f"store = 'postgresql://{url.format(tmp_path)}'")
    with pytest.raises(Exception, match="Cannot reach") as caught:
        ledger.memory.observe("a")
    assert "hunter2" not in str(caught.value)


def test_a_restart_under_four_writers_loses_and_doubles_nothing(machine, postgres):
    restarted, refusals = Event(), []

    def write(number):
        acknowledged, after = [], 0
        command = [*COMMAND, "--ledger", machine(f"writer-{number}"), "call"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        ) as it:
            while after < 10:
                text = f"writer {number} note {len(acknowledged)}"
                it.stdin.write(
                    as_lines({"op": "memory.observe", "text": text, "key": text}).encode()
                )
                reply = json.loads(it.stdout.readline())
                if reply["ok"]:
                    acknowledged.append((text, reply["result"]["id"]))
                    after += restarted.is_set()
                else:
                    assert reply["error"]["code"] == "unavailable", reply
                    refusals.append(text)
                    time.sleep(0.05)
        return acknowledged

    with (
        open_ledger(machine("watcher"), clock=real_clock) as watcher,
        ThreadPoolExecutor(4) as pool,
    ):
        watcher.quest.open("watch")
        writers = [pool.submit(write, number) for number in range(4)]
        try:
            for mode in ("immediate", "fast"):
                goal = length(watcher) + 150
                while length(watcher) < goal and not any(each.done() for each in writers):
                    time.sleep(0.05)
                postgres.control("restart", f"--mode={mode}")
        finally:
            restarted.set()
        acknowledged = [pair for each in writers for pair in each.result()]
        assert sorted((it.text, it.id) for it in watcher.memory.list().memories) == sorted(
            acknowledged
        )
        assert refusals and watcher.doctor().ok
