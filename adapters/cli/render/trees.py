"""Trees, for people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dreamledger.adapters.cli.render.dream import dreamed
from dreamledger.adapters.cli.terminal import Styled, Terminal, bold, dim, note, plural
from dreamledger.adapters.replies import masking_notice
from dreamledger.engine.results import Created
from dreamledger.features.memory.operations import Changed
from dreamledger.features.trees.operations import Holdings, TreeHits, Trees, Understood
from dreamledger.features.trees.transfer import Exported, TreeImported
from dreamledger.projections.front_matter import parted
from dreamledger.projections.trees.views import Idea, Shown, TreeView

_DEEPEST_INDENT = 20
_COLOURS = {"placed": "green", "pending": "yellow", "escalated": "red"}


def _line(text: str | None) -> str:
    return " ".join(text.split()) if text else "(erased)"


def _note(text: str | None) -> str:
    """Its properties would fill the line."""
    return _line(text and (parted(text)[1].strip() or text))


def _path(path: Sequence[str | None]) -> str:
    return " › ".join(map(_line, path)) or "the root"


def _created(out: Terminal, it: Created) -> None:
    out.say(it.id)


def _done(word: str) -> Callable[[Terminal, Changed], None]:
    return lambda out, it: out.say(f"{word}." if it.changed else "It was so already.")


def _facts(out: Terminal, it: TreeView) -> str:
    facts = [
        f"dreams at {it.dream_time} {it.timezone or ''}" if it.dream_time else "no dream time",
        f"last dream {out.time(it.last_dream_at)}" if it.last_dream_at else "",
        f"{it.energy:,} energy spent" if it.energy else "",
        "" if it.budget is None else f"at most {it.budget:,} energy a dream",
        *(f"{model} for {stage}" for stage, model in it.models.items()),
    ]
    return " · ".join(fact.strip() for fact in facts if fact)


def _tree(out: Terminal, it: TreeView) -> None:
    out.say(bold(_line(it.name)), f": {_facts(out, it)}")


def _trees(out: Terminal, it: Trees) -> None:
    out.table((dim(each.id), bold(_line(each.name)), _facts(out, each)) for each in it.trees)
    if not it.trees:
        note("No trees yet. Start one with `tree create` or `tree import`.")


def _shown(out: Terminal, it: Shown) -> None:
    for node, after in zip(it.nodes, [*it.nodes[1:], None], strict=True):
        indent = "  " * min(node.depth, _DEEPEST_INDENT)
        indent += f"({node.depth}) " * (node.depth > _DEEPEST_INDENT)
        is_cut = node.children and (after is None or after.depth <= node.depth)
        facts = [node.id, "pinned" * node.pinned, f"{node.children:,} below" * bool(is_cut)]
        out.say(indent, bold(_line(node.name)), dim("  " + " · ".join(filter(None, facts))))
        if node.summary and (node.children or len(node.notes) > 1):
            out.say(indent, dim(f"  {node.summary}"), clip=True)
        for each in node.notes:
            id = dim(each.id + " pinned" * each.pinned)
            out.say(indent, "  - ", id, f"  {_note(each.text)}", clip=True)
    out.say(
        dim(_facts(out, it.tree) + f" · {plural(it.waiting, 'idea')} waiting" * bool(it.waiting))
    )


def _hits(out: Terminal, it: TreeHits) -> None:
    for hit in it.hits:
        out.say(
            bold(_path(hit.path) if hit.node else "waiting"), dim(f"  {hit.id} · {hit.score:.2f}")
        )
        if hit.id != hit.node:
            out.say(f"  {_note(hit.text)}", clip=True)
    if not it.hits:
        note("Nothing was found.")


def _candidates(out: Terminal, it: Idea) -> None:
    for each in it.candidates if it.status in ("pending", "escalated") else ():
        out.say(dim(f"  {each.confidence:.2f}  {each.node}  {_path(each.path)}"), clip=True)


def _placed(out: Terminal, it: Idea) -> None:
    if it.node:
        out.say(
            "Filed in ", bold(_path(it.path)), dim(f"  {it.id} · confidence {it.confidence:.2f}")
        )
    else:
        out.say("It has no clear home, so it waits for the next dream.", dim(f"  {it.id}"))
        _candidates(out, it)


def _holdings(out: Terminal, holdings: Holdings) -> None:
    for it in holdings.items:
        where = f" in {_path(it.path)}" * bool(it.node)
        status = Styled(it.status, _COLOURS.get(it.status))
        out.say(dim(f"{it.id}  "), status, f"{where}: {_line(it.text)}", clip=True)
        _candidates(out, it)
    if not holdings.items:
        note("No ideas wait.")


def _understood(out: Terminal, it: Understood) -> None:
    if it.encoding:
        out.say(it.encoding)
    for line in (f"{it.energy:,} energy spent.", *it.problems):
        note(line)


def _imported(out: Terminal, it: TreeImported) -> None:
    out.say("Tree ", bold(it.id), f": {plural(it.nodes, 'node')}, {plural(it.notes, 'note')}.")
    if it.masked:
        out.say(masking_notice(it.masked))
    for line in it.skipped:
        note(f"Skipped: {line}")


def _exported(out: Terminal, it: Exported) -> None:
    out.say(f"{plural(it.notes, 'note')} written to {plural(it.files, 'file')}.")


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    "tree.create": _created,
    "tree.add": _created,
    "tree.note": _created,
    "tree.place": _placed,
    "tree.list": _trees,
    "tree.show": _shown,
    "tree.search": _hits,
    "tree.rename": _done("Renamed"),
    "tree.move": _done("Moved"),
    "tree.delete": _done("Deleted"),
    "tree.pin": _done("Pinned"),
    "tree.unpin": _done("Unpinned"),
    "tree.holdings": _holdings,
    "tree.retry": _done("The next dream will try it again"),
    "tree.dismiss": _done("Dismissed"),
    "tree.dream": dreamed,
    "tree.understand": _understood,
    "tree.schedule": _tree,
    "tree.assign": _tree,
    "tree.budget": _tree,
    "tree.import": _imported,
    "tree.export": _exported,
}
