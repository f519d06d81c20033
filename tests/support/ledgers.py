"""Real ledgers, with a clock and entropy that a test controls."""

import random
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from dreamledger import DreamledgerError, Ledger
from dreamledger.adapters.bootstrap import open_engine

START = datetime(2026, 3, 1, 12, tzinfo=UTC)
ROOT = Path(__file__).parents[2]


class Clock:
    """Moves a millisecond each time it is read."""

    def __init__(self, now=START):
        self.now = now

    def __call__(self):
        self.now += timedelta(milliseconds=1)
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def open_ledger(folder, role="owner", clock=None, seed=None):
    entropy = random.Random(seed).randbytes
    return Ledger(open_engine(folder, clock=clock or Clock(), entropy=entropy), role)


def real_clock():
    """For a ledger that other processes write to as well."""
    return datetime.now(UTC)


@contextmanager
def fails(code, saying=""):
    with pytest.raises(DreamledgerError) as caught:
        yield
    assert caught.value.code == code, caught.value.message
    assert saying in caught.value.message


def holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def length(ledger):
    return ledger.anchor().length


def texts(found):
    """Of a recall's hits, or of a list's memories."""
    return [each.text for each in getattr(found, "hits", None) or getattr(found, "memories", [])]


def memory(ledger, id):
    return next(each for each in ledger.memory.list().memories if each.id == id)


def position(id):
    return int(id.partition("-")[0])


def hurt(ledger, target, amount, type="slashing"):
    return ledger.table.damage(target, amount=amount, type=type, ruling=True, reason="a blow")


def heal(ledger, target, amount):
    return ledger.table.heal(target, amount=amount, ruling=True, reason="a potion")


def tell_story(ledger):
    """A little of three domains. Its first memory is #2, and it ends with one."""
    ledger.memory.observe("The bridge toll is two silver.", speaker="Odo", session="road")
    ledger.memory.observe("The mill burned in spring.", session="road")
    quest = ledger.quest.open("Find the miller", due="2h")
    ledger.table.open("mill")
    ledger.table.add("ash", max_hp=20, ac=14)
    hurt(ledger, "ash", 12)
    heal(ledger, "ash", 5)
    ledger.quest.complete(quest.id)
    ledger.memory.observe("The miller hides in the weir house.", project="valley")


@contextmanager
def database(folder):
    """The ledger's database with its guards down, as a forger would have it."""
    with closing(sqlite3.connect(folder / "ledger.db")) as db, db:
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type='trigger'").fetchall():
            db.execute(f"DROP TRIGGER {name}")
        yield db


def records(folder):
    with closing(sqlite3.connect(folder / "ledger.db")) as db:
        return [state for (state,) in db.execute("SELECT state FROM stored_events ORDER BY rowid")]


def files_holding(folder, word):
    """Scans every byte. Call it with no ledger open in this process, or SQLite loses its locks."""
    forms = [form.encode(code) for form in (word, word.lower()) for code in ("utf-8", "utf-16-le")]
    return sorted(
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        if path.is_file() and any(form in path.read_bytes() for form in forms)
    )


def shared(path):
    """Public data that is not part of the project."""
    found = ROOT.parent / "shared" / "data" / path
    if not found.exists():
        pytest.skip(f"the public data set {path} is not beside this checkout")
    return found
