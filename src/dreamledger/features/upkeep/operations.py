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
from dreamledger.engine.context import Context
from dreamledger.engine.operations import EVERYONE, OWNER, Decision, Operation
from dreamledger.engine.ports import Check
from dreamledger.engine.writer import commit
from dreamledger.features.memory.capture import capture_waiting
from dreamledger.features.upkeep import backups, copies, doctor, erasure, recovery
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
        anchors = context.ports.files().read_anchors(str(wanted.anchor))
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


def _backup(context: Context, wanted: ToFolder) -> Verification:
    return backups.back_up(context, str(wanted.folder))


def _salvage(context: Context, wanted: ToFolder) -> recovery.Salvaged:
    return recovery.salvage(context, str(wanted.folder))


def _restore(context: Context, wanted: Restore) -> recovery.Restored:
    aside = None if wanted.aside is None else str(wanted.aside)
    return recovery.restore(context, str(wanted.folder), aside)


def _rebuild(context: Context, _: NoArguments) -> Rebuilt:
    from dreamledger.features.memory.indexes import keyword_index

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
    recovery.discard_projections(context)
    with keyword_index(context):
        return Rebuilt(position)


def _doctor(context: Context, _: NoArguments) -> Diagnosis:
    checks = list(doctor.checks(context))
    return Diagnosis(all(check.ok for check in checks), checks)


def _erase(context: Context, command: Erase) -> Receipt:
    capture_waiting(context)  # Once they are in the ledger, the erasure can reach them.
    context.require_ledger()
    receipt = commit(context, "ledger.erase", Decision(_decide_erasure, _receipt), command)
    beyond = receipt.out_of_reach + context.ports.store.out_of_reach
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


VERIFY = Operation(
    "ledger.verify", "Check the chain, and say where it first fails.",
    Verify, Verification, _verify, "read", EVERYONE, takes_at=False,
)  # fmt: skip
ANCHOR = Operation(
    "ledger.anchor", "Print an anchor, to keep where the agent cannot write.",
    NoArguments, Anchor, _anchor, "read", EVERYONE,
)  # fmt: skip
FORK = Operation(
    "ledger.fork", "Start a new ledger from a point in this one.",
    ToFolder, Forked, _fork, "write", OWNER, takes_at=True,
)  # fmt: skip
EXPORT = Operation(
    "ledger.export", "Write every record to a file, byte for byte.",
    ToFile, Verification, lambda context, it: copies.export(context, str(it.file)), "write", OWNER,
)  # fmt: skip
IMPORT = Operation(
    "ledger.import", "Make a ledger from an export, verifying it on the way in.",
    ToFile, Verification, lambda context, it: copies.import_(context, str(it.file)), "write", OWNER,
)  # fmt: skip
BACKUP = Operation(
    "ledger.backup", "Copy the ledger while others write, and verify the copy.",
    ToFolder, Verification, _backup, "write", OWNER,
)  # fmt: skip
RESTORE = Operation(
    "ledger.restore", "Put a backup in the ledger's place, and keep what it replaces aside.",
    Restore, recovery.Restored, _restore, "destructive", OWNER,
)  # fmt: skip
SALVAGE = Operation(
    "ledger.salvage", "Make a sound ledger from every readable event of a damaged one.",
    ToFolder, recovery.Salvaged, _salvage, "write", OWNER,
)  # fmt: skip
REANCHOR = Operation(
    "ledger.reanchor", "Record that events are gone for good, and anchor the ledger as it is.",
    NoArguments, recovery.Reanchored, lambda context, _: recovery.reanchor(context), "write", OWNER,
)  # fmt: skip
REBUILD = Operation(
    "ledger.rebuild", "Throw away every projection and snapshot, and make them anew.",
    NoArguments, Rebuilt, _rebuild, "write", OWNER,
)  # fmt: skip
DOCTOR = Operation(
    "ledger.doctor", "Check the folder, the database, the chain, its anchor and the snapshots.",
    NoArguments, Diagnosis, _doctor, "write", OWNER,
)  # fmt: skip
ERASE = Operation(
    "ledger.erase", "Remove for good the text of a memory, a session or a project.",
    Erase, Receipt, _erase, "destructive", OWNER,
)  # fmt: skip
