import csv
import io
import os

import pytest

from dreamledger import DreamledgerError
from support.ledgers import fails, files_holding, hurt, open_ledger
from support.processes import run_apart
from support.work import bash, ingested


def test_views_follow_the_ledger_and_answer_from_the_past(story):
    assert story.sql("select name, hp from creatures").rows == [["ash", 13]]
    then = story.anchor().length
    hurt(story, "ash", 2)
    assert story.sql("select hp from creature_history").rows == [[20], [8], [13], [11]]
    assert story.sql("select hp from creatures", at=then).rows == [[13]]
    assert story.sql("select project from memories where text like '%weir%'").rows == [["valley"]]
    assert story.sql("select title, xp from quests, profile").rows == [["Find the miller", 130]]


def test_every_view_can_be_read(story):
    views = [name for [name] in story.sql("show tables").rows]
    assert len(views) > 10 and all(story.sql(f"from {name}").columns for name in views)


def test_the_sandbox_reads_and_writes_nothing_else(story, tmp_path):
    private, written = tmp_path / "private.csv", tmp_path / "written"
    private.write_text("a\n1\n")
    for query in (
        f"from read_csv('{private}')",
        f"from '{private}'",
        f"from glob('{tmp_path}/*')",
        f"copy (select 1) to '{written}'",
        f"attach '{written}'",
        "delete from stored.events",
        "select 1; select 2",
        "set enable_external_access = true",
    ):
        with pytest.raises(DreamledgerError) as caught:
            story.sql(query)
        assert caught.value.code in ("forbidden", "bad_sql"), query
    assert not written.exists()
    assert story.sql("select count(*) from events").rows == [[story.anchor().length]]


def test_a_long_query_is_stopped(story, folder):
    (folder / "config.toml").write_text("sql_timeout = 0.2")
    with open_ledger(folder) as ledger, fails("timeout"):
        ledger.sql("select sum(hash(a.range + b.range)) from range(9999999) a, range(9999999) b")


def test_rows_past_the_limit_are_reported(story):
    found = story.sql("from range(10)", limit=3)
    assert (len(found.rows), found.truncated) == (3, True)
    with fails("bad_sql", "The tables are"):
        story.sql("from nowhere")


def test_csv_is_safe_in_a_spreadsheet(ledger, cli):
    for text in ("=1+1", " @SUM(A1)", 'a,"b"\nc'):
        ledger.memory.observe(text)
    ran = cli("sql", "select text, -1 as n from memories", "--csv")
    assert list(csv.reader(io.StringIO(ran.out))) == [
        ["text", "n"],
        ["'=1+1", "-1"],
        ["' @SUM(A1)", "-1"],
        ['a,"b"\nc', "-1"],
    ]


def test_now_agrees_with_the_stored_times_in_any_zone(cli, folder):
    cli("observe", "Just now")
    sql = "from memories where happened between now() - interval 1 hour and now()"
    for zone in ("Asia/Tokyo", "America/Lima"):
        ran = run_apart("--ledger", folder, "--json", "sql", sql, env=os.environ | {"TZ": zone})
        assert len(ran.json["rows"]) == 1


def test_memory_that_duckdb_does_not_count_is_limited_too(story, monkeypatch):
    monkeypatch.setattr("dreamledger.domain.ledger.limits.SQL_MEMORY_MB", 500)
    with fails("too_large", "500 MB"):
        story.sql("select len(range(100000000))")
    assert story.sql("select 1").rows == [[1]]


def test_a_long_text_is_read_from_the_ledger_and_not_copied(folder, tmp_path):
    output = 'Zanzibarqux 東京 "quoted"\n' * 40 + "end"
    with open_ledger(folder) as ledger:
        ingested(ledger, tmp_path, [["prompt", "Go"], bash("cat log", output)])
        for query in (
            "select output from tools",
            "select text from memories where text like 'Zanz%' and speaker = 'Bash'",
            "select text from events where texts ->> 'text' like 'Zanz%'",
        ):
            assert ledger.sql(query).rows == [[output]]
    assert files_holding(folder, "Zanzibarqux") == ["ledger.db"]
