"""Checks, copies and receipts, for people."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from dreamledger.adapters.cli.terminal import Terminal, bold, dim, plural, print_json
from dreamledger.adapters.replies import masking_notice
from dreamledger.engine.bulk import Appended
from dreamledger.features.upkeep.operations import Diagnosis, Forked, Receipt
from dreamledger.features.upkeep.recovery import Reanchored, Restored, Salvaged
from dreamledger.replay.verify import Verification

_YES, _NO = bold("✓ ", "green"), bold("✗ ", "red")


def _appended(out: Terminal, it: Appended) -> None:
    repeated = f"; {it.repeated:,} already there" if it.repeated else ""
    out.say(
        f"Applied {plural(it.operations - it.repeated, 'operation')}",
        f" as {plural(it.events, 'event')}{repeated}. The ledger ends at #{it.position}.",
    )
    if it.masked:
        out.say(masking_notice(it.masked))


def _chain(out: Terminal, result: Verification) -> None:
    if result.intact:
        out.say(
            _YES, f"The chain is intact: {plural(result.length, 'event')}, head {result.head[:16]}"
        )
        return
    out.say(_NO, bold(f"The chain is broken, first at #{result.first_bad}."))
    for problem in result.problems:
        out.say(f"  #{problem.position}  {problem.message}")
    if more := result.problem_count - len(result.problems):
        out.say(f"  and {plural(more, 'more problem')}")


def _verify(out: Terminal, result: Verification) -> None:
    _chain(out, result)
    if result.anchored is None:
        out.say(dim("  No anchor is kept for this place yet, so lost events would not show."))
    elif not result.anchored:
        out.say(_NO, bold("It does not agree with the anchor."))
    elif result.intact:
        out.say(_YES, "It agrees with the anchor.")
    for problem in result.anchor_problems:
        out.say(f"  #{problem.position}  {problem.message}")
    if result.remedy:
        out.say(result.remedy)


def _spans(positions: Sequence[int]) -> str:
    runs = [
        [at for _, at in run] for _, run in groupby(enumerate(positions), lambda it: it[1] - it[0])
    ]
    return ", ".join(f"#{run[0]}" + f" to #{run[-1]}" * (len(run) > 1) for run in runs)


def _salvaged(out: Terminal, it: Salvaged) -> None:
    out.say(f"Saved {plural(it.kept, 'event')} in {it.folder}.")
    if it.lost:
        out.say(_NO, f"Lost {plural(len(it.lost), 'event')}: {_spans(it.lost)}")
    if it.lost_texts:
        out.say(_NO, f"Lost the text of {_spans(it.lost_texts)}")
    if it.cut_off:
        out.say(_NO, f"Lost {plural(it.cut_off, 'event')} from the end.")
    if it.unlinked:
        out.say(_NO, f"History was changed at or just before {_spans(it.unlinked)}.")
    for name in it.renamed_projects:
        out.say(f"  A project lost its name, and is now called {name}.")
    if it.anchored is None:
        out.say(
            dim("  No anchor is kept for this place, so events lost from the end would not show.")
        )
    elif not (it.anchored or it.cut_off or it.lost):
        out.say(
            _NO, "Events that were once written here are gone, and others stand in their place."
        )
    elif not (it.lost or it.lost_texts or it.cut_off or it.unlinked):
        out.say(_YES, "No event is known to be lost.")
    _chain(out, it.verification)
    out.say(f"To go on with it: dreamledger restore {shlex.quote(it.folder)}")


def _restored(out: Terminal, it: Restored) -> None:
    _copied("Restored", out, it.verification)
    if it.aside:
        out.say(f"What it replaced is in {it.aside}.")
    if it.other_ledger:
        out.say(_NO, "The backup is of another ledger than the one that it replaced.")
    if it.unerased:
        out.say(_NO, "Text that was erased since is back. Erase again: ", ", ".join(it.unerased))


def _reanchored(out: Terminal, it: Reanchored) -> None:
    for anchor in it.accepted:
        out.say(f"Recorded the loss of a history that reached #{anchor.length}.")
    if not it.accepted:
        out.say("No kept anchor tells of a loss, so there is none to record.")


def _copied(verb: str, out: Terminal, result: Verification) -> None:
    out.say(f"{verb} ledger {result.ledger}.")
    _chain(out, result)


def _forked(out: Terminal, it: Forked) -> None:
    out.say(f"Forked at #{it.parent.length} into {it.folder}, as ledger {it.fork.ledger}.")


def _receipt(out: Terminal, receipt: Receipt) -> None:
    if receipt.erased:
        out.say(
            f"Erased the text of {plural(len(receipt.erased), 'event')}: ",
            ", ".join(receipt.erased),
            clip=True,
        )
    else:
        out.say("There is no text there to erase.")
    if receipt.unfinished:
        out.say(_NO, f"It is in no view, but files may still hold it. {receipt.unfinished}")
        out.say("  The next write, or `dreamledger doctor`, tries again.")
    out.say(dim(f"Out of reach: {receipt.out_of_reach}"))


def _doctor(out: Terminal, diagnosis: Diagnosis) -> None:
    for check in diagnosis.checks:
        out.say(_YES if check.ok else _NO, check.name.ljust(11), check.detail)


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    "append": _appended,
    "ledger.verify": _verify,
    "ledger.anchor": lambda _, anchor: print_json(anchor),
    "ledger.fork": _forked,
    "ledger.export": partial(_copied, "Exported"),
    "ledger.import": partial(_copied, "Imported"),
    "ledger.backup": partial(_copied, "Backed up"),
    "ledger.restore": _restored,
    "ledger.salvage": _salvaged,
    "ledger.reanchor": _reanchored,
    "ledger.rebuild": lambda out, it: out.say(f"Rebuilt from {plural(it.position, 'event')}."),
    "ledger.doctor": _doctor,
    "ledger.erase": _receipt,
}
