"""Real bugs, to plant in order to confirm that the simulation finds them."""

import shutil

from msgspec.structs import replace

from dreamledger.adapters.search.fts import FtsIndex
from dreamledger.adapters.store.snapshots import SqliteSnapshots
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.adapters.trees.arrangement import Arrangement
from dreamledger.adapters.trees.journal import FolderJournal
from dreamledger.domain.ledger import chain
from dreamledger.domain.memory import events, gate, learning, state
from dreamledger.domain.table import events as table
from dreamledger.domain.table.powers import using
from dreamledger.engine import writer
from dreamledger.features.memory import lanes
from dreamledger.projections.sessions import rows
from dreamledger.replay.salvage import Salvage


def snapshots_forget_a_shelf():
    save = SqliteSnapshots.save
    SqliteSnapshots.save = lambda self, at, base, changes: save(
        self, at, base, {name: shelf for name, shelf in changes.items() if name != "profile"}
    )


def a_retry_writes_again():
    writer.Writer.expect = lambda self, keys: setattr(
        self, "_key_hashes", {key: chain.key_hash(key) for key in keys}
    )


def an_erasure_leaves_the_index():
    FtsIndex._remove = lambda self, memories: None


def replay_decides_again():
    calls = iter(range(10**9))
    observed = state.EVOLVE[events.MemoryObserved]

    def unsteady(it, event, stamp):
        observed(it, event, stamp)
        state._change(it, stamp.position, recalls=next(calls))

    state.EVOLVE[events.MemoryObserved] = unsteady


def the_dice_are_fudged():
    record = writer.Writer._record

    def fudged(self, drafts, *rest):
        def kinder(event):
            is_roll = isinstance(event, table.DiceRolled)
            return replace(event, total=event.total + 1) if is_roll else event

        return record(self, [replace(it, event=kinder(it.event)) for it in drafts], *rest)

    writer.Writer._record = fudged


def a_session_drops_a_result():
    rows._Change._returned = lambda self, event: None


def a_paste_is_learned():
    gate.own_words = lambda text: text


def a_rule_forgets_its_source():
    learn = learning.learn
    learning.learn = lambda *given: [replace(it, causes=()) for it in learn(*given)]


def a_dodge_does_not_halve():
    wound = using.wound
    using.wound = lambda *given, **named: wound(*given, **named | {"halved": False})


def a_sync_writes_from_the_ledger():
    body = Arrangement._body
    Arrangement._body = lambda self, it, follow: body(self, it, follow) if it.level else it.words


def a_killed_sync_is_not_rolled_back():
    roll_back, reopen, undoing = FolderJournal.roll_back, FolderJournal.reopen, []

    def only_for_an_undo(self):
        if undoing:
            return undoing.pop() or roll_back(self)
        return shutil.rmtree(self._open, ignore_errors=True)

    FolderJournal.reopen = lambda self: undoing.append(reopen(self))
    FolderJournal.roll_back = only_for_an_undo


def a_restore_keeps_nothing():
    replace_with = SqliteStore.replace_with
    SqliteStore.replace_with = lambda self, other, aside: replace_with(self, other, None)


def a_salvage_drops_later_texts():
    closed = Salvage._closed
    Salvage._closed = lambda self, seal, text: closed(self, seal, b"" if self.lost else text)


def the_background_skips_an_event():
    next_lot = lanes.next_lot

    def short(history, backlog, order, effort, hurried):
        lot = next_lot(history, backlog, order, effort, hurried)
        return lot._replace(entries=lot.entries[:-1]) if backlog.without(lot.done).gaps else lot

    lanes.next_lot = short


BUGS = {name: it for name, it in list(vars().items()) if getattr(it, "__module__", 0) == __name__}
