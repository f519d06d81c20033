"""Real bugs, to plant in order to confirm that the simulation finds them."""

from msgspec.structs import replace

from dreamledger.adapters.search.fts import FtsIndex
from dreamledger.adapters.store.snapshots import SqliteSnapshots
from dreamledger.domain.ledger import chain
from dreamledger.domain.memory import events, state
from dreamledger.domain.table import events as table
from dreamledger.engine import writer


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


BUGS = {
    bug.__name__: bug
    for bug in (
        snapshots_forget_a_shelf,
        a_retry_writes_again,
        an_erasure_leaves_the_index,
        replay_decides_again,
        the_dice_are_fudged,
    )
}
