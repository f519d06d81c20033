"""The ledger's own files: its settings, an export, and a damaged database."""

import shutil

from fuzzing.scratch import copies, never_refused, saved

from dreamledger.adapters import config
from dreamledger.adapters.store.pages import carved_rows
from support.ledgers import open_ledger, tell_story

POLICY = """timezone = "Europe/Paris"
lock_timeout = 5.5
[memory]
fusion = "rrf"
decay_floor = 0.5
erase_tool_output_after_days = 30
[memory.layers.episodic]
half_life_days = 7
archive_after_days = 30
weight = 1.5
max_chars = 400
read = ["agent"]
[dream]
calls_a_day = 10
"""
THE_WORLD = """store = "postgresql://db.invalid/ledger"
plugins = ["garden.beds"]
[models.default]
url = "http://model.invalid/v1"
model = "m"
request = { reasoning_effort = "low" }
[models.extract]
command = ["llm", "-m", "x"]
[[dream.mirrors]]
kind = "block"
path = "CLAUDE.md"
"""


def fuzz_settings(home):
    """These are only read, since they name servers, programs and files."""

    def run(text):
        saved(home, config.FILE, text)
        return config.load(home).zone

    return [POLICY, THE_WORLD], run


def fuzz_policies(home):
    """Settings that are taken must work."""
    copy = copies(home, tell_story)

    def run(text):
        saved(home, config.FILE, text)
        config.load(home).zone  # noqa: B018
        saved(home / "original", config.FILE, text)
        with copy() as ledger, never_refused("settings were taken, and do not work"):
            ledger.memory.observe("x", source="tool")
            ledger.memory.recall("the toll last week")
            ledger.memory.brief()
            ledger.dream.run(force=True)

    return [POLICY], run


def fuzz_exports(home):
    with open_ledger(home / "source", seed=1) as source:
        source.erase(source.memory.observe("one").id)
        source.quest.open("two")
        head = source.export(home / "good.jsonl").head

    def run(text):
        shutil.rmtree(home / "ledger", ignore_errors=True)
        with open_ledger(home / "ledger") as fresh:
            fresh.import_(saved(home, "export.jsonl", text))
            assert (fresh.verify().ok, fresh.verify().head) == (True, head), "a forgery got in"

    return [(home / "good.jsonl").read_text("utf-8")], run


def _database(home):
    with open_ledger(home / "source", seed=1) as ledger:
        tell_story(ledger)
        ledger.memory.observe("A note longer than a page. " * 400)
        ledger.erase(ledger.memory.observe("Zanzibarqux").id)
        events = ledger.log(limit=100).events
    return (home / "source" / "ledger.db").read_bytes(), events


def fuzz_pages(home):
    def run(content):
        (home / "ledger.db").write_bytes(content)
        (home / "log").write_bytes(content[len(content) // 2 :])
        list(carved_rows(home / "ledger.db", home / "log"))

    return [_database(home)[0]], run


def fuzz_salvage(home):
    """Whatever is left, what is saved verifies, and is what was written."""
    whole, events = _database(home)

    def run(content):
        for name in ("hurt", "saved", "state"):
            shutil.rmtree(home / name, ignore_errors=True)
        (home / "hurt").mkdir()
        (home / "hurt" / "ledger.db").write_bytes(content)
        with open_ledger(home / "hurt") as ledger:
            report = ledger.salvage(home / "saved")
        assert report.ok, report
        with open_ledger(home / "saved") as ledger:
            kept = ledger.log(limit=100).events[: report.kept + len(report.lost)]
        for old, new in zip(events, kept, strict=False):
            if old.position not in (*report.lost, *report.lost_texts):
                assert (old.id, old.text) == (new.id, new.text), f"#{old.position} has changed"

    return [whole], run
