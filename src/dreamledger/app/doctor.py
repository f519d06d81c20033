"""A health check of one ledger."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from dreamledger.app import erasure
from dreamledger.app.context import Context
from dreamledger.app.ports import Check, Ports
from dreamledger.domain.ledger.chain import Anchor
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.projections.state import digest
from dreamledger.replay.fold import fold
from dreamledger.replay.verify import Verifier


def verified(ports: Ports, anchors: Sequence[Anchor] = ()) -> Verifier:
    """A verifier that has seen the whole ledger, as it stood at one instant."""
    store, verifier = ports.store, Verifier(anchors)
    try:
        length = store.head().position
    except StorageError:
        length = 0  # Only the progress bar needs it. The pass below says where the damage begins.
    with store.still(), ports.progress("Verifying", length) as reached:
        verifier.check_all(store, reached)
    return verifier


def checks(context: Context) -> Iterator[Check]:
    context.require_ledger()
    yield from context.ports.files().checks()
    yield _attempt("chain", _chain, context)
    yield _attempt("snapshots", _snapshots, context)
    yield _attempt("erasures", _erasures, context)
    yield context.ports.memory().models.check()
    yield context.ports.check_hooks()


def _attempt(name: str, check: Callable[[Context], tuple[bool, str]], context: Context) -> Check:
    try:
        return Check(name, *check(context))
    except StorageError as error:
        return Check(name, False, error.message)


def _chain(context: Context) -> tuple[bool, str]:
    result = verified(context.ports).result()
    if result.problems:
        return False, f"#{result.first_bad}: {result.problems[0].message}"
    return True, f"{result.length:,} events verify"


def _snapshots(context: Context) -> tuple[bool, str]:
    with context.ports.progress("Replaying", context.position) as reached:
        replayed = digest(fold(context.ports.store, context.position, reached))
    if digest(context.state) != replayed:
        return False, "The state differs from a replay. Run `dreamledger rebuild`."
    return True, "the state equals a replay"


def _erasures(context: Context) -> tuple[bool, str]:
    if obstacle := erasure.finish(context):
        return False, f"An erasure could not be finished. {obstacle}"
    return True, "none is unfinished"
