"""A health check of one ledger."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta

from msgspec.structs import replace

from dreamledger.domain.ledger.chain import Anchor, split
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.sessions.events import ToolReturned
from dreamledger.engine import kept_anchors
from dreamledger.engine.ports import Ports
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import Background, HookSpool
from dreamledger.features.upkeep import erasure
from dreamledger.features.upkeep.ports import Files
from dreamledger.projections.ledger import Check
from dreamledger.projections.models import SearchModels
from dreamledger.replay.fold import fold
from dreamledger.replay.history import rows, seal_at
from dreamledger.replay.verify import Verification, Verifier

_CLOCKS_DIFFER = timedelta(minutes=1)


def verified(ports: Ports, anchors: Sequence[Anchor] = (), kept: Sequence[Anchor] = ()) -> Verifier:
    """A verifier that has seen the whole ledger, as it stood at one instant."""
    store, verifier = ports.store, Verifier(anchors, kept)
    try:
        length = store.head().position
    except StorageError:
        length = 0  # Only the progress bar needs it. The pass below says where the damage begins.
    with store.still(), ports.progress("Verifying", length) as reached:
        verifier.check_all(store, reached)
    return verifier


def verification(ports: Ports, anchors: Sequence[Anchor] = ()) -> Verification:
    """Against the kept anchors too."""
    result = verified(ports, anchors, kept_anchors.kept(ports)).result()
    if result.anchor_problems and (kept := ports.adapter(Files).kept_before_a_loss()):
        remedy = (
            f"The database's log was damaged, and is kept in {kept}. `dreamledger salvage DIR`"
            " reads it too. If events were written since, salvage that folder by itself."
        )
        return replace(result, remedy=f"{remedy} {result.remedy or ''}".rstrip())
    return result


def checks(context: Context) -> Iterator[Check]:
    context.require_ledger()
    yield from context.port(Files).checks()
    try:
        result = verification(context.ports)
    except StorageError as error:
        yield Check("chain", False, error.message)
    else:
        yield Check("chain", *_chain(result))
        yield Check("anchor", *_anchor(context.ports, result))
    yield _attempt("clock", _clock, context)
    yield _attempt("snapshots", _snapshots, context)
    yield _attempt("erasures", _erasures, context)
    yield _attempt("room", _room, context)
    yield context.port(SearchModels).check()
    yield context.port(Background).check()
    yield context.port(HookSpool).check()


def _attempt(name: str, check: Callable[[Context], tuple[bool, str]], context: Context) -> Check:
    try:
        return Check(name, *check(context))
    except StorageError as error:
        return Check(name, False, error.message)


def _chain(result: Verification) -> tuple[bool, str]:
    if result.problems:
        return False, f"#{result.first_bad}: {result.problems[0].message} {result.remedy}"
    return True, f"{result.length:,} events verify"


def _anchor(ports: Ports, result: Verification) -> tuple[bool, str]:
    if result.anchor_problems:
        return False, f"{result.anchor_problems[0].message} {result.remedy}"
    if obstacle := ports.anchors.obstacle():
        return False, f"Lost events would go unnoticed: {obstacle}"
    if result.kept_anchor is None:
        return True, "none is kept for this place yet; the next write keeps one"
    return True, f"the ledger agrees with the one kept at #{result.kept_anchor}"


def _clock(context: Context) -> tuple[bool, str]:
    last, now = seal_at(context.ports.store, context.position).recorded, context.ports.clock()
    if last - now <= _CLOCKS_DIFFER:
        return True, "no event is recorded in the future"
    return False, (
        f"An event is recorded at {last:%Y-%m-%d %H:%M} UTC, and the clock says"
        f" {now:%Y-%m-%d %H:%M}. If the clock is slow, set it. If it was fast, what was"
        " written then keeps its date, and `dream journal` lists any dream to undo."
    )


def _snapshots(context: Context) -> tuple[bool, str]:
    with context.ports.progress("Replaying", context.position) as reached:
        replayed = context.schema.digest(fold(context.ports.store, context.position, reached))
    if context.schema.digest(context.state) != replayed:
        return False, "The state differs from a replay. Run `dreamledger rebuild`."
    return True, "the state equals a replay"


def _room(context: Context) -> tuple[bool, str]:
    stored = Counter[str]()
    for _, type, record in rows(context.ports.store):
        text = len(split(record)[2]) if type == ToolReturned.wire else 0
        stored.update({"tool output": text, "other events": len(record) - text})
    parts = [*stored.items(), *context.port(Files).sizes().items()]
    largest = sorted((it for it in parts if it[1]), key=lambda it: -it[1])
    sizes = ", ".join(f"{name} {_size(size)}" for name, size in largest)
    if days := context.port(Policy).erase_tool_output_after_days:
        return True, f"{sizes}. Dreams erase tool output after {days:,} days"
    is_most = largest[0][0] == "tool output"
    return (
        True,
        sizes + ". To have old tool output erased, see erase_tool_output_after_days" * is_most,
    )


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e5 else f"{-(-size // 1000)} KB"


def _erasures(context: Context) -> tuple[bool, str]:
    if obstacle := erasure.finish(context):
        return False, f"An erasure could not be finished. {obstacle}"
    return True, "none is unfinished"
