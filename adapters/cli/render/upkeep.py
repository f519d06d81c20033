"""Checks, copies and receipts, for people."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from dreamledger.adapters.cli.terminal import Terminal, bold, dim, plural, print_json
from dreamledger.app.bulk import Appended
from dreamledger.app.operations.upkeep import Diagnosis, Forked, Receipt
from dreamledger.replay.verify import Verification

_YES, _NO = bold("✓ ", "green"), bold("✗ ", "red")


def _appended(out: Terminal, it: Appended) -> None:
    repeated = f"; {it.repeated:,} already there" if it.repeated else ""
    out.say(
        f"Applied {plural(it.operations - it.repeated, 'operation')}",
        f" as {plural(it.events, 'event')}{repeated}. The ledger ends at #{it.position}.",
    )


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
        out.say(
            dim("  No --anchor was given, so truncation or a re-hashed history would not show.")
        )
    elif result.anchored:
        out.say(_YES, "It agrees with the anchor.")
    else:
        out.say(_NO, bold("It does not agree with the anchor."))
    for problem in result.anchor_problems:
        out.say(f"  #{problem.position}  {problem.message}")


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
        out.say("That text was already erased.")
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
    "ledger.rebuild": lambda out, it: out.say(f"Rebuilt from {plural(it.position, 'event')}."),
    "ledger.doctor": _doctor,
    "ledger.erase": _receipt,
}
