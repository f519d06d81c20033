"""Operations that check, copy and tend the ledger."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Arguments, FileName, Label, NoArguments, about
from dreamledger.domain.ledger.chain import Anchor
from dreamledger.domain.ledger.errors import REMEDY, Refused, StorageError
from dreamledger.domain.ledger.events import TextErased
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.ledger.state import identity
from dreamledger.engine.operations import EVERYONE, OWNER, Operations, Write, reads, writes
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.memory.indexes import keyword_index
from dreamledger.features.sessions.hooked import capture_waiting
from dreamledger.features.upkeep import backups, copies, doctor, erasure, recovery
from dreamledger.features.upkeep.caches import discard_projections
from dreamledger.features.upkeep.ports import Files
from dreamledger.projections.ledger import Check
from dreamledger.replay.fold import fold
from dreamledger.replay.history import hash_at, seal_at
from dreamledger.replay.verify import Verification

OUT_OF_REACH = (
    "Exports, backups and forks made earlier, the copies that a restore or damage left beside the"
    " ledger, the files that it was ingested from, other memories that repeat it, and freed disk"
    " blocks."
)


class Verify(Arguments, frozen=True):
    anchor: Annotated[FileName | None, about("A file of anchors to check against.")] = None


class ToFile(Arguments, frozen=True):
    file: Annotated[FileName, about("The JSON Lines file; - is the standard stream.")]


class ToFolder(Arguments, frozen=True):
    folder: Annotated[FileName, about("A folder that holds no ledger.")]


class Restore(Arguments, frozen=True):
    folder: Annotated[FileName, about("A folder that backup or salvage made.")]
    aside: Annotated[
        FileName | None, about("Where to keep the ledger that it replaces. By default, beside it.")
    ] = None


class Erase(Arguments, frozen=True):
    id: Annotated[Label, about("A memory or other event with text, a session, or a project.")]
    kind: Annotated[erasure.Kind | None, about("Needed only if the name could be either.")] = None


class Forked(Struct, frozen=True):
    """`parent` is the old ledger's anchor at the cut."""

    folder: str
    parent: Anchor
    fork: Anchor


class Receipt(Struct, frozen=True):
    """`erased` is the events that lost their text. `unfinished` is why files may still hold it."""

    erased: list[str]
    unfinished: str | None = None
    out_of_reach: str = OUT_OF_REACH


class Rebuilt(Struct, frozen=True):
    position: int


class Diagnosis(Struct, frozen=True):
    ok: bool
    checks: list[Check]


def _verify(context: Context, wanted: Verify) -> Verification:
    anchors = []
    if wanted.anchor is not None:
        if context.role != "owner":
            raise Refused("forbidden", "Only the owner may name a file. Leave anchor out.")
        anchors = context.port(Files).read_anchors(str(wanted.anchor))
    result = doctor.verification(context.ports, anchors)
    if not result.length and result.ok:
        context.require_ledger()
    context.position = result.length
    return result


def _anchor(context: Context, _: NoArguments) -> Anchor:
    if not context.position:
        raise Refused("not_found", "The ledger had no events yet at that point.")
    head = hash_at(context.ports.store, context.position) or ""
    return Anchor(identity(context.state).id, context.position, head)


def _fork(context: Context, wanted: ToFolder) -> Forked:
    return Forked(str(wanted.folder), *backups.fork(context, str(wanted.folder)))


def _export(context: Context, wanted: ToFile) -> Verification:
    return copies.export(context, str(wanted.file))


def _import(context: Context, wanted: ToFile) -> Verification:
    return copies.import_(context, str(wanted.file))


def _backup(context: Context, wanted: ToFolder) -> Verification:
    return backups.back_up(context, str(wanted.folder))


def _salvage(context: Context, wanted: ToFolder) -> recovery.Salvaged:
    return recovery.salvage(context, str(wanted.folder))


def _restore(context: Context, wanted: Restore) -> recovery.Restored:
    aside = None if wanted.aside is None else str(wanted.aside)
    return recovery.restore(context, str(wanted.folder), aside)


def _rebuild(context: Context, _: NoArguments) -> Rebuilt:
    position, ports = context.position, context.ports
    # What is thrown away may be all that keeps a damaged ledger in use.
    if problems := doctor.verified(ports).result().problems:
        raise StorageError(
            "damaged",
            f"#{problems[0].position}: {problems[0].message} Nothing can be rebuilt past it, so"
            f" the projections were left as they are. {REMEDY}",
        )
    with ports.progress("Replaying", position) as reached:
        fold(ports.store, position, reached)
    discard_projections(context)
    with keyword_index(context):
        return Rebuilt(position)


def _doctor(context: Context, _: NoArguments) -> Diagnosis:
    checks = list(doctor.checks(context))
    return Diagnosis(all(check.ok for check in checks), checks)


def _erase(context: Context, command: Erase) -> Receipt:
    capture_waiting(context)  # Once they are in the ledger, the erasure can reach them.
    context.require_ledger()
    receipt = commit(
        context, "ledger.erase", Write(_decide_erasure, _receipt, unguarded=True), command
    )
    beyond = receipt.out_of_reach + context.ports.store.out_of_reach
    if parent := context.state.parent_sessions.find(command.id):
        beyond += f" What this session shares with {parent} stays until that one is erased."
    unfinished = erasure.finish(context)
    try:
        capture_waiting(context)  # The erasure held the lock, so hooks may have spooled more.
    except StorageError as error:
        unfinished = unfinished or error.message
    return replace(receipt, unfinished=unfinished, out_of_reach=beyond)


def _decide_erasure(context: Context, command: Erase, call: CommandContext) -> list[Draft]:
    return erasure.decide(context, command.id, command.kind, call)


def _receipt(context: Context, entries: Sequence[Entry]) -> Receipt:
    erasures = [entry.event for entry in entries if isinstance(entry.event, TextErased)]
    positions = [position for event in erasures for position in event.positions]
    return Receipt([seal_at(context.ports.store, position).id for position in positions])


class UpkeepOperations(Operations, group="ledger"):
    verify = reads(
        Verify, _verify, "Check the chain, and say where it first fails.", EVERYONE, takes_at=False
    )
    anchor = reads(
        NoArguments, _anchor, "Print an anchor, to keep where the agent cannot write.", EVERYONE
    )
    fork = writes(
        ToFolder, _fork, "Start a new ledger from a point in this one.", OWNER, takes_at=True
    )
    export = writes(ToFile, _export, "Write every record to a file, byte for byte.", OWNER)
    import_ = writes(
        ToFile, _import, "Make a ledger from an export, verifying it on the way in.", OWNER
    )
    backup = writes(
        ToFolder, _backup, "Copy the ledger while others write, and verify the copy.", OWNER
    )
    restore = writes(
        Restore,
        _restore,
        "Put a backup in the ledger's place, and keep what it replaces aside.",
        OWNER,
        effect="destructive",
    )
    salvage = writes(
        ToFolder, _salvage, "Make a sound ledger from every readable event of a damaged one.", OWNER
    )
    reanchor = writes(
        NoArguments,
        recovery.reanchor,
        "Record that events are gone for good, and anchor the ledger as it is.",
        OWNER,
    )
    rebuild = writes(
        NoArguments,
        _rebuild,
        "Throw away every projection and snapshot, and make them anew.",
        OWNER,
    )
    doctor = writes(
        NoArguments,
        _doctor,
        "Check the folder, the database, the chain, its anchor and the snapshots.",
        OWNER,
    )
    erase = writes(
        Erase,
        _erase,
        "Remove for good the text of a memory, a session or a project.",
        OWNER,
        effect="destructive",
    )
