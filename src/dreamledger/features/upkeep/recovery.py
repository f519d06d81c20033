"""After a loss: salvaging a damaged ledger, restoring a backup, or accepting what is gone."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing, suppress

from msgspec import Struct

from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.chain import Anchor
from dreamledger.domain.ledger.errors import InvalidInput, Refused, StorageError
from dreamledger.domain.ledger.events import LossRecorded
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.engine import kept_anchors
from dreamledger.engine.operations import step
from dreamledger.engine.ports import Ports
from dreamledger.engine.writer import writing
from dreamledger.features.domains import Context
from dreamledger.features.upkeep import erasure
from dreamledger.features.upkeep.caches import discard_projections
from dreamledger.features.upkeep.copies import occupied, unsound
from dreamledger.features.upkeep.doctor import verified
from dreamledger.features.upkeep.ports import Files
from dreamledger.replay.history import hash_at, seal_at
from dreamledger.replay.salvage import Salvage
from dreamledger.replay.verify import Verification


class Salvaged(Struct, frozen=True, kw_only=True):
    """`lost`, `lost_texts` and `unlinked` are positions. `cut_off` counts events past the end.

    `anchored` is whether what was found agrees with the kept anchor; null if there is none.
    """

    ok: bool
    folder: str
    kept: int
    lost: list[int]
    lost_texts: list[int]
    cut_off: int
    unlinked: list[int]
    anchored: bool | None
    renamed_projects: list[str]
    verification: Verification


class Restored(Struct, frozen=True, kw_only=True):
    """`aside` holds what was replaced. `unerased` is the events whose erased text is back.

    `other_ledger` is true if the backup was not of the ledger that it replaced.
    """

    aside: str | None
    unerased: list[str]
    other_ledger: bool
    verification: Verification


class Reanchored(Struct, frozen=True):
    """`accepted` is the kept anchors that the ledger did not agree with."""

    accepted: list[Anchor]


def salvage(context: Context, folder: str) -> Salvaged:
    with closing(context.ports.elsewhere(folder)) as ports:
        if ports.store.head().position:
            raise occupied(ports.store.place)
        with context.port(Files).remains(folder) as source:
            origin = next((kept_anchors.origin_in(record) for _, _, record in source()), None)
            anchors = context.ports.anchors.read(origin)
            found = {
                (at, record[:64].decode(errors="replace"))
                for at, _, record in source()
                if any(at == it.length for it in anchors)
            }
            saved = Salvage(ports.store.schema, source, lambda: ports.entropy(16).hex())
            if not saved.kept:
                raise Refused(
                    "not_found",
                    f"No event in {context.ports.store.place} can be read. Put a backup in its"
                    " place with `dreamledger restore DIR`.",
                )
            loss = _write_saved(context.of_another(ports), saved, anchors)
        context.port(Files).copy_companions(folder)
        result = verified(ports).result()
    context.position = result.length
    return Salvaged(
        ok=result.ok,
        folder=folder,
        kept=saved.kept,
        lost=saved.lost,
        lost_texts=saved.lost_texts,
        cut_off=max(loss.length - max([saved.length, *saved.lost]), 0),
        unlinked=saved.unlinked,
        anchored=all((it.length, it.head) in found for it in anchors) if anchors else None,
        renamed_projects=list(saved.projects.values()),
        verification=result,
    )


def _write_saved(child: Context, saved: Salvage, anchors: Sequence[Anchor]) -> LossRecorded:
    ports, live = child.ports, child.live
    with writing(child, anew=True) as writer:
        if live.position:
            raise occupied(ports.store.place)
        with ports.progress("Salvaging", saved.kept) as reached:
            for row in saved.rows():
                ports.store.append(row)
                reached(min(row[0], saved.kept))
        live.catch_up()
        child.stand_at(live.position)
        length, head = max([(saved.length, saved.head), *((a.length, a.head) for a in anchors)])
        texts = tuple(saved.lost_texts)
        loss = LossRecorded(length, head, tuple(saved.lost), texts, tuple(saved.unlinked))

        def decide(child: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
            return [Draft(loss), *erasure.drafts(child.state, texts, call.position + 1)]

        writer.run("ledger.salvage", step(decide, unguarded=True), NoArguments())
    return loss


def restore(context: Context, folder: str, aside: str | None) -> Restored:
    ports = context.ports
    with closing(ports.elsewhere(folder)) as backup:
        result = verified(backup).result()
        if result.problems:
            remedy = "Run `dreamledger salvage` on it first."
            raise unsound(f"The backup in {backup.store.place}", result.problems[0], remedy)
        if not result.length:
            raise InvalidInput(
                "no_ledger",
                f"There is no ledger in {backup.store.place}. Name a folder that `backup` or"
                " `salvage` made. An export goes into a new folder first, with `import`.",
            )
        with ports.store.lock():
            unerased, first = _erased_since(ports, backup), kept_anchors.origin(ports)
            other = first not in (None, kept_anchors.origin(backup))
            aside = ports.adapter(Files).replace_with(folder, aside)
            kept_anchors.restart(ports, result.anchor)
            discard_projections(context)
    context.position = result.length
    return Restored(
        aside=aside, unerased=unerased, other_ledger=other, verification=verified(ports).result()
    )


def _erased_since(ports: Ports, backup: Ports) -> list[str]:
    """The events whose text the backup still holds, as far as the ledger can tell."""
    found = []
    with suppress(StorageError):
        erased, known = verified(ports).erased, verified(backup).erased
        for position in sorted(erased.keys() - known.keys()):
            if hash_at(backup.store, position) == hash_at(ports.store, position):
                found.append(seal_at(backup.store, position).id)
    return found


def reanchor(context: Context, _: NoArguments) -> Reanchored:
    context.require_ledger()
    ports = context.ports
    with writing(context, anew=True) as writer:
        broken = kept_anchors.broken(ports)
        drafts = [Draft(LossRecorded(it.length, it.head)) for it in broken]
        writer.run("ledger.reanchor", step(lambda *_: drafts, unguarded=True), NoArguments())
    context.position = context.live.position
    return Reanchored(broken)
