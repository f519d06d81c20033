"""`memory review`: what waits for the owner, with a key for each."""

from __future__ import annotations

import sys
from collections.abc import Iterator

import click

from dreamledger.adapters.cli.render.memory import memory_table
from dreamledger.adapters.cli.session import Session, global_options
from dreamledger.adapters.cli.terminal import bold, dim, note, plural, print_json
from dreamledger.projections.memory.views import MemoryView

_KEYS = {
    "rule": ("Make it a rule?", {"y": "memory.approve", "n": "memory.reject"}),
    "wider": (
        "Should it hold in all your projects?",
        {"y": "memory.approve", "n": "memory.reject"},
    ),
    "dispute": ("Is this the true one?", {"y": "memory.resolve", "n": "memory.archive"}),
}


@click.command(params=global_options())
@click.option("--project", metavar="NAME", help="Only this project's, and the global ones.")
@click.pass_obj
def review(session: Session, project: str | None) -> None:
    """Go through the proposed rules and the disputes, with a key for each."""
    session.require_owner()
    waiting = _waiting(session, project)
    if session.json:
        print_json({"memories": list(waiting.values())})
        return
    if not waiting:
        note("Nothing waits for review.")
        return
    out, keys, settled = session.terminal, _keys(), set[str]()
    for number, it in enumerate(waiting.values(), 1):
        if it.id in settled:
            continue
        kind = "dispute" if it.disputed_with else "wider" if it.asks_everywhere else "rule"
        question, deeds = _KEYS[kind]
        out.say(
            dim(f"{number} of {len(waiting)} · "),
            dim(out.time(it.time)),
            dim(f" · {it.project or 'global'} · {it.id}"),
        )
        out.say(bold(it.text or "(erased)"))
        if it.quote and it.quote != it.text:
            out.say(dim("You said: "), it.quote)
        for words in it.later:
            out.say(dim("You said later: "), words, clip=True)
        memory_table(out, [waiting[id] for id in it.disputed_with if id in waiting], "  against ")
        out.say(question, dim("  y yes · n no · s skip · q quit"))
        sys.stdout.flush()
        key = next((it for it in keys if it in "ynsq"), "q")
        if key == "q":
            break
        if key in deeds:
            session.execute(deeds[key], {"id": it.id})
            settled.update(it.disputed_with)
        out.say(dim({"y": "Yes.", "n": "No.", "s": "Skipped."}[key]))
        out.say("")
    left = len(_waiting(session, project))
    out.say(f"{plural(left, 'memory')} left to review." if left else "Nothing is left to review.")


def _waiting(session: Session, project: str | None) -> dict[str, MemoryView]:
    wanted = ({"proposed": True}, {"status": "disputed"})
    found = (session.execute("memory.list", it | {"project": project}) for it in wanted)
    return {memory.id: memory for it in found for memory in it.memories}


def _keys() -> Iterator[str]:
    """From a terminal with no Enter, or else from what is piped in."""
    while key := click.getchar() if sys.stdin.isatty() else sys.stdin.read(1):
        yield key.lower()
