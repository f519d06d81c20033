"""The same work done three ways. Each function runs in a process of its own and times itself."""

import json
import os
import random
import sqlite3
import time
from contextlib import closing, contextmanager
from itertools import islice

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from dreamledger import open as open_ledger

PARTY = [f"hero-{n}" for n in range(8)]
SINGLE_APPENDS = 3000


def workload(count, keyed):
    """80% observations of about 130 characters, 18% damage and healing, 2% quests."""
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(5000)]
    texts = [" ".join(rng.choices(words, k=20)) for _ in range(10_000)]

    def operations():
        yield {"op": "table.open", "campaign": "bench"}
        for name in PARTY:
            yield {"op": "table.add", "name": name, "max_hp": 1000, "ac": 15}
        for n in range(count - len(PARTY) - 1):
            turn, text = n % 50, texts[n % len(texts)]
            if turn < 40:
                it = {
                    "op": "memory.observe",
                    "text": text,
                    "session": f"s{n // 200}",
                    "speaker": "Ada",
                }
                if keyed:
                    it["key"] = f"turn-{n}"
            elif turn < 49:
                it = {"target": PARTY[n // 50 % 8], "ruling": True, "reason": text[:30]}
                hit = {"op": "table.damage", "amount": 5, "type": "fire"}
                it |= hit if turn < 46 else {"op": "table.heal", "amount": 10}
            else:
                it = {"op": "quest.open", "title": text[:40]}
            yield it

    return operations()


def observations(count):
    """The commonest bulk append: the same observations, with no table and no quest."""
    return islice((it for it in workload(2 * count, False) if it["op"] == "memory.observe"), count)


@contextmanager
def timed(seconds):
    start = time.perf_counter()
    yield
    seconds.append(time.perf_counter() - start)


class Ours:
    """Through the public API, with default settings."""

    keyed = False

    def __init__(self, folder):
        self.folder = folder / type(self).__name__

    def bulk(self, count, timer):
        operations = workload(count, self.keyed)
        with timer, open_ledger(self.folder) as ledger:
            assert ledger.append(operations).operations == count

    def observe(self, count, timer):
        operations = observations(count)
        with timer, open_ledger(self.folder / "observed") as ledger:
            assert ledger.append(operations).operations == count

    def replay(self, count, timer):
        with timer, open_ledger(self.folder) as ledger:
            assert ledger.replay().position > count

    def verify(self, count, timer):
        with timer, open_ledger(self.folder) as ledger:
            assert ledger.verify().ok

    def export(self, count, timer):
        with timer, open_ledger(self.folder) as ledger:
            assert ledger.export(os.devnull).ok

    def single(self, count, timer):
        with open_ledger(self.folder / "single", create=True) as ledger, timer:
            for n in range(SINGLE_APPENDS):
                key = f"note-{n}" if self.keyed else None
                ledger.memory.observe(f"One durable observation, number {n}", session="s1", key=key)


class OursKeyed(Ours):
    """Every observation has an idempotency key, for which the others have no counterpart."""

    keyed = True
    observe = None


class Memory(Aggregate):
    def __init__(self, text, session=None, speaker=None):
        self.text, self.session, self.speaker = text, session, speaker


class Quest(Aggregate):
    def __init__(self, title):
        self.title = title


class Table(Aggregate):
    def __init__(self):
        self.hp = {}

    @event("Opened")
    def open(self, campaign):
        self.campaign = campaign

    @event("Added")
    def add(self, name, max_hp, ac):
        self.hp[name] = max_hp

    @event("Damaged")
    def damage(self, target, amount, type, ruling, reason):
        self.hp[target] = max(self.hp[target] - amount, 0)

    @event("Healed")
    def heal(self, target, amount, ruling, reason):
        self.hp[target] += amount


class World(Table):
    def __init__(self):
        self.hp, self.things = {}, []

    @event("Observed")
    def observe(self, text, session=None, speaker=None):
        self.things.append((text, session, speaker))

    @event("Promised")
    def promise(self, title):
        self.things.append(title)


class Stock:
    """An eventsourcing Application as it is meant to be used: an aggregate for each thing.

    One save takes everything, and replay reads the notification log. It validates nothing,
    hashes nothing and has no idempotency keys.
    """

    def __init__(self, folder):
        self.folder = folder

    def _open(self, name="stock.db"):
        env = {
            "PERSISTENCE_MODULE": "eventsourcing.sqlite",
            "SQLITE_DBNAME": str(self.folder / name),
        }
        return closing(Application(env))

    def _aggregates(self):
        things = [Table()]
        return (
            things,
            lambda **it: things.append(Memory(**it)),
            lambda **it: things.append(Quest(**it)),
        )

    def bulk(self, count, timer):
        self._save(workload(count, keyed=False), "stock.db", timer)

    def observe(self, count, timer):
        self._save(observations(count), "observed.db", timer)

    def _save(self, operations, name, timer):
        with timer, self._open(name) as app:
            things, observe, promise = self._aggregates()
            methods = {
                f"table.{verb}": getattr(things[0], verb)
                for verb in ("open", "add", "damage", "heal")
            }
            methods |= {"memory.observe": observe, "quest.open": promise}
            for operation in operations:
                methods[operation.pop("op")](**operation)
            app.save(*things)

    def replay(self, count, timer):
        with timer, self._open() as app:
            things, position = {}, 0
            while page := app.recorder.select_notifications(position + 1, 1000):
                for stored in page:
                    it = app.mapper.to_domain_event(stored)
                    things[it.originator_id] = it.mutate(things.get(it.originator_id))
                position = page[-1].id
            assert position == count + 1

    def single(self, count, timer):
        with self._open("single.db") as app, timer:
            for n in range(SINGLE_APPENDS):
                app.save(Memory(f"One durable observation, number {n}", session="s1"))


class StockAsOne(Stock):
    """The same with the whole world as one aggregate, replayed by the repository."""

    def _open(self, name="stock.db"):
        return super()._open(f"one-{name}")

    def _aggregates(self):
        world = World()
        return [world], world.observe, world.promise

    def replay(self, count, timer):
        with timer, self._open() as app:
            [first] = app.recorder.select_notifications(1, 1)
            assert app.repository.get(first.originator_id).version == count + 1

    def single(self, count, timer):
        with self._open("single.db") as app:
            app.save(world := World())
            with timer:
                for n in range(SINGLE_APPENDS):
                    world.observe(f"One durable observation, number {n}", session="s1")
                    app.save(world)


class Raw:
    """The floor: JSON in and out of a bare table, in WAL mode."""

    def __init__(self, folder):
        self.folder = folder

    def _open(self, name="raw.db"):
        db = sqlite3.connect(self.folder / name)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("CREATE TABLE IF NOT EXISTS events (body TEXT)")
        return closing(db)

    def bulk(self, count, timer):
        rows = ((json.dumps(operation),) for operation in workload(count, keyed=False))
        with timer, self._open() as db, db:
            db.executemany("INSERT INTO events VALUES (?)", rows)

    def replay(self, count, timer):
        with timer, self._open() as db:
            assert (
                sum(1 for (body,) in db.execute("SELECT * FROM events") if json.loads(body))
                == count
            )

    def verify(self, count, timer):
        with timer, self._open() as db:
            assert sum(1 for _ in db.execute("SELECT * FROM events")) == count

    def single(self, count, timer):
        with self._open("single.db") as db, timer:
            for n in range(SINGLE_APPENDS):
                with db:
                    db.execute("INSERT INTO events VALUES (?)", (json.dumps({"text": n}),))


def measure(contender, work, folder, count):
    """Seconds, and the process's peak memory in megabytes."""
    import resource

    seconds = []
    getattr(contender(folder), work)(count, timed(seconds))
    return seconds[0], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
