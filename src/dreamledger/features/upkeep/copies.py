"""Moving history: export, import and fork. Rows travel as bytes and are verified as they go."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing

from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.chain import Anchor, Row
from dreamledger.domain.ledger.errors import REMEDY, Refused
from dreamledger.domain.ledger.events import LedgerForked
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.ledger.state import identity
from dreamledger.engine import kept_anchors
from dreamledger.engine.operations import step
from dreamledger.engine.writer import writing
from dreamledger.features.domains import Context
from dreamledger.features.table.ports import Libraries
from dreamledger.features.upkeep import erasure
from dreamledger.features.upkeep.doctor import verified
from dreamledger.features.upkeep.ports import Files
from dreamledger.replay.history import rows
from dreamledger.replay.verify import Problem, Verification, Verifier


def export(context: Context, file: str) -> Verification:
    """A damaged ledger is exported as it stands, for what can be saved. The result says so."""
    ports, verifier = context.ports, Verifier()
    with ports.store.still(), ports.progress("Exporting", context.position) as reached:
        checked = verifier.passing(rows(ports.store, reached=reached))
        ports.adapter(Files).write_export(file, checked, lambda: verifier.result().anchor)
    return verifier.result()


def import_(context: Context, file: str) -> Verification:
    store, verifier, anchors = context.ports.store, Verifier(), []

    def checked() -> Iterator[Row]:
        for item in context.port(Files).read_export(file):
            if isinstance(item, Anchor):
                anchors.append(item)
                continue
            verifier.check(*item)
            if verifier.problems:
                raise unsound("The export", verifier.problems[0])
            yield item

    def store_all() -> Verification:
        head = store.head()
        for row in checked():
            if not head.position:
                store.append(row)
        result = verifier.result()
        if result.problems:
            raise unsound("The export", result.problems[0])
        if anchors != [result.anchor]:
            raise Refused(
                "unverified",
                f"The export has events up to #{result.length}, but does not end with their anchor."
                " It was cut short or changed; nothing was imported.",
            )
        if head.position and head != (result.length, result.head):
            raise occupied(store.place)
        return result

    with store.lock():
        is_new = not store.head().position
        with store.transaction():
            result = store_all()
        if is_new:
            kept_anchors.restart(context.ports, result.anchor)
    context.position = result.length
    return result


def fork(context: Context, folder: str) -> tuple[Anchor, Anchor]:
    """Returns the anchors of the parent at the cut and of the new ledger."""
    store = context.ports.store
    with store.still(), closing(context.ports.elsewhere(folder)) as ports:
        cut = context.position
        if not cut:
            raise Refused("not_found", "The ledger had no events yet at that point.")
        if ports.store.head().position:
            raise occupied(ports.store.place)
        # Read to the end: an erasure past the cut explains text that is missing before it.
        verifier = verified(context.ports)
        problems = verifier.result().problems
        if problems and problems[0].position <= cut:
            raise unsound("The ledger", problems[0], REMEDY)
        carried = sorted(text for text, by in verifier.erased.items() if text <= cut < by)

        live = (child := context.of_another(ports)).live
        with writing(child, anew=True) as writer:
            if live.position:
                raise occupied(ports.store.place)
            with ports.progress("Copying", cut) as reached:
                for row in rows(store, 0, cut, reached):
                    ports.store.append(row)
            live.catch_up()
            child.stand_at(cut)
            parent = Anchor(identity(live.state).id, cut, live.hash)
            forked = LedgerForked(writer.new_ledger_id(), parent.ledger, cut, parent.head)

            def decide(child: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
                return [Draft(forked), *erasure.drafts(child.state, carried, call.position + 1)]

            writer.run("ledger.fork", step(decide, unguarded=True), NoArguments())
            # Its rules go with it. Its dice keys do not, or it could see the parent's next rolls.
            context.port(Libraries).copy_to(folder)
            return parent, Anchor(forked.ledger, live.position, live.hash)


def unsound(what: str, problem: Problem, remedy: str = "") -> Refused:
    return Refused(
        "unverified",
        f"{what} fails verification at #{problem.position}: {problem.message} Nothing was written."
        f" {remedy}".rstrip(),
    )


def occupied(place: str) -> Refused:
    return Refused("exists", f"There is already a ledger in {place}. Choose an empty folder.")
