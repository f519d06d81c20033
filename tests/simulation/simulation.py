"""One ledger's life, and the promises that hold after every step of it."""

import json
import random
from copy import deepcopy
from dataclasses import dataclass, field

from crashes import crash_during
from indexing import Indexing, NoProcess
from losses import Losses
from moves import Moves
from reactions import Reactions
from talks import Learning, Sessions
from vault import Vault

from dreamledger import DreamledgerError, Ledger, StorageError
from dreamledger.adapters.bootstrap import open_engine
from support.ledgers import START, Clock, files_holding

STORIES = {
    "moves": (Moves, 50),
    "sessions": (Sessions, 10),
    "learning": (Learning, 7),
    "reactions": (Reactions, 5),
    "vault": (Vault, 12),
    "indexing": (Indexing, 9),
    "losses": (Losses, 5),
}
"""Each has an `act`, which makes a move and checks what it must lead to; and a share of steps."""

VIEWS = (
    "memory.list",
    "table.state",
    "quest.list",
    "progress.profile",
    "dream.journal",
    "saga.list",
)
OF_A_SESSION = ("project", "started", "steps", "prompts", "tool_calls", "errors", "tokens")


@dataclass
class Past:
    """What is known of one history, by position, so that it can follow a fork or a restore."""

    seen: dict = field(default_factory=dict)
    """The state's digest and the views."""
    said: dict = field(default_factory=dict)
    """Where each (session, word) was recorded."""
    erased: dict = field(default_factory=dict)
    """Where the last copy of each word was erased."""
    lost: dict = field(default_factory=dict)
    """The type of each event that a salvage could not save."""
    unsure: set = field(default_factory=set)
    """Words that were erased after the point of a fork, which a file may bring back."""
    last_erasure: int = 0

    def has_lost(self, *domains):
        return any(it.partition(".")[0] in domains for it in self.lost.values())

    def until(self, at):
        return Past(
            {position: it for position, it in self.seen.items() if position <= at},
            {it: position for it, position in self.said.items() if position <= at},
            {it: position for it, position in self.erased.items() if position <= at},
            {position: it for position, it in self.lost.items() if position <= at},
            self.unsure | {it for it, position in self.erased.items() if position > at},
            self.last_erasure and at + 1,
        )


def differences(now, then, where):
    if isinstance(now, dict) and isinstance(then, dict) and now.keys() == then.keys():
        for key in now:
            yield from differences(now[key], then[key], f"{where}.{key}")
    elif isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        for number, pair in enumerate(zip(now, then, strict=True)):
            yield from differences(*pair, f"{where}[{number}]")
    elif now != then:
        yield where, now, then


class Simulation:
    def __init__(self, seed, home, tally, favoured=None):
        self.chance, self.home, self.tally = random.Random(seed), home, tally
        self.folder, self.clock, self.past = home / "0", Clock(), Past()
        self.number, self.last, self.words, self.rewinds = 0, None, [], 0
        self._keys, self._checked = 0, None
        self.stories = {name: story(self) for name, (story, _) in STORIES.items()}
        self._shares = [share * 25 ** (name == favoured) for name, (_, share) in STORIES.items()]
        self.ledger = self.open()
        self.ledger.memory.observe("It begins")

    def open(self, folder=None):
        entropy = random.Random(self.chance.random()).randbytes
        folder = folder or self.folder
        engine = open_engine(folder, clock=self.clock, entropy=entropy, background=NoProcess)
        return Ledger(engine, "owner")

    def reopen(self):
        self.ledger.close()
        self.ledger = self.open()  # It touches nothing until used, so a child may use it.
        self._checked = None

    def word(self):
        """One that is nowhere else."""
        self.words.append(f"zq{len(self.words)}xj")
        return self.words[-1]

    def step(self):
        self.number += 1
        self.tally["steps"] += 1
        self.clock.advance(hours=self.chance.choice([0, 0, 0, 1, 30, 2000]))
        if self.chance.random() < 0.012:
            self.fork()
        else:
            self.chance.choices(list(self.stories.values()), self._shares)[0].act()
        self.check()

    def read(self, name, /, **arguments):
        """The result, or None for a refusal. A fault of the storage is a failure."""
        try:
            return self.ledger.call(name, **arguments)
        except DreamledgerError as error:
            assert not isinstance(error, StorageError), error
            self.refusal = error
            return None

    def crash(self, work, among=(1, 2, 3, 3, 4, 5, 6, 8, 11, 15)):
        self.reopen()
        died = crash_during(work, self.chance.choice(among))
        self.tally["crashes"] += died
        self.reopen()
        return died

    def write(self, name, /, **arguments):
        """As `read`. It may first be cut short by a crash, and may be sent twice."""
        self.last, self._keys = (name, arguments), self._keys + 1
        arguments = arguments | {"key": f"step-{self._keys}"}
        before = self.kept_words() if name == "ledger.erase" else None
        if self.chance.random() < (0.6 if name == "tree.sync" else 0.2):
            late = {"among": range(1, 45)} if name == "tree.sync" else {}
            died = self.crash(lambda: self.ledger.call(name, **arguments), **late)
            self.tally["syncs killed"] += died and name == "tree.sync"
        start = self.ledger.anchor()
        result = self.read(name, **arguments)
        end = self.ledger.anchor()
        self.tally["refused" if result is None else name] += 1
        if result is None:
            # A sync takes in the folder's changes before it finds that it cannot write.
            assert end == start or name == "tree.sync", "a refusal wrote"
            return None
        if before is not None:
            self.check_erased(result, before)
        # A recall that has found nothing so far has recorded nothing, and may find more.
        if self.chance.random() < 0.3 and not (result.get("indexing") and end == start):
            again = self.read(name, **arguments)
            assert self.ledger.anchor() == end, "a retry wrote again"
            assert again is not None and again.get("id") == result.get("id"), "a retry differs"
            self.tally["retries"] += 1
        return result

    def fork(self):
        at = self.chance.choice(list(self.past.seen)[-3:] or [1])
        self.last = "ledger.fork", at
        self.ledger.fork(folder := self.home / str(self.number), at=at)
        self.folder = folder
        self.go_back_to(self.past.until(at))
        self.tally["forks"] += 1

    def go_back_to(self, past, reopening=True):
        self.past, self.rewinds = deepcopy(past), self.rewinds + 1
        if reopening:
            self.reopen()

    def events(self):
        return self.ledger.log(limit=10**6).events

    def kept_words(self):
        kept = json.dumps([it.text for it in self.events()])
        return {word for word in self.words if word in kept}

    def views(self, **when):
        views = {name: self.read(name, time=START, **when) for name in VIEWS}
        for it in self.read("session.list", limit=1000, **when)["sessions"]:
            views[it["id"]] = {name: it[name] for name in OF_A_SESSION}
        return views

    def check(self):
        ledger = self.ledger
        if self._checked == (anchor := ledger.anchor()):
            return
        self._checked = anchor
        assert ledger.verify().ok, "the chain does not verify"
        replayed = ledger.replay(limit=0)
        with self.open() as cold:
            for which, it in (("live", ledger), ("snapshot", cold)):
                held = it._engine.perform(
                    lambda context, _: context.schema.digest(context.state), None
                )
                assert held == replayed.digest, f"the {which} state differs from a replay"
        # What these two find stays wrong, so they need not look after every step.
        if self.number % 3 == 0:
            self.past.seen[replayed.position] = replayed.digest, self.views()
            self.check_the_past(self.chance.choice(list(self.past.seen)))
        if self.number % 10 == 0:
            self.check_the_table()

    def check_the_past(self, at):
        digest, earlier = self.past.seen[at]
        assert self.ledger.replay(at=at, limit=0).digest == digest, f"#{at} has changed"
        views = self.views(at=at)
        # A session is listed, in the past too, only while it has words.
        earlier = views | earlier
        views = earlier | views if self.past.last_erasure else views
        for where, now, then in differences(views, earlier, ""):
            is_erased = now in (None, []) and isinstance(then, str | list)
            assert is_erased and self.past.last_erasure > at, (
                f"#{at} looks different: {where} is {now}, and was {then}"
            )

    def check_the_table(self):
        audit = self.read("ledger.audit")
        # The audit is right to miss an event of the table's that was lost.
        if audit and not self.past.has_lost("table"):
            assert not audit["problems"], f"honest play fails its audit: {audit['problems'][0]}"

    def check_erased(self, receipt, before):
        """A word that no event holds any longer is in no file."""
        assert receipt["unfinished"] is None
        self.past.last_erasure = self.ledger.anchor().length
        kept = self.kept_words()
        self.past.erased |= dict.fromkeys(before - kept, self.past.last_erasure)
        self.reopen()
        for word in sorted(before - kept):
            assert not (files := files_holding(self.folder, word)), f"{word} is in {files}"
        self.tally["erasures"] += bool(receipt["erased"])
