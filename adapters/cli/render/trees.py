"""Trees, for people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dreamledger.adapters.cli.render.dream import dreamed
from dreamledger.adapters.cli.terminal import Styled, Terminal, bold, dim, note, plural
from dreamledger.adapters.replies import masking_notice
from dreamledger.engine.results import Created
from dreamledger.features.memory.operations import Changed
from dreamledger.features.trees.browsing import NodeHeadings
from dreamledger.features.trees.files import VaultChange
from dreamledger.features.trees.operations import Holdings, TreeHits, Trees, Understood
from dreamledger.features.trees.proposals import ProposalDecided, TreeProposals
from dreamledger.features.trees.sync import TreeSynced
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
        it.folder or "",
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
    counts = {"idea": it.waiting, "proposal": it.proposals}
    waiting = "".join(f" · {plural(n, what)} waiting" for what, n in counts.items() if n)
    out.say(dim(_facts(out, it.tree) + waiting))


def _headings(out: Terminal, found: NodeHeadings) -> None:
    out.table(
        (dim(it.id), " › ".join(name or "(erased)" for name in it.path)) for it in found.nodes
    )
    if not found.nodes:
        out.say(dim("There is no such node."))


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
    elif not it.problems:
        note("Nothing in the tree bears on that.")
    for line in (f"{it.energy:,} energy spent.", *it.problems):
        note(line)


def _files(out: Terminal, changes: Sequence[VaultChange]) -> None:
    for it in changes:
        out.say(f"  {it.kind:8}", it.path + f" → {it.to}" * bool(it.to))


def _synced(out: Terminal, it: TreeSynced) -> None:
    verb = "would be" if it.dry_run else "were"
    for changes, title in ((it.taken_in, "taken in from"), (it.written, "made in")):
        if changes:
            out.say(f"These changes {verb} {title} {it.folder}:")
            _files(out, changes)
    if not (it.taken_in or it.written):
        out.say(f"The tree and {it.folder} agree.")
    for line in it.skipped:
        note(f"Skipped: {line}")


def _proposals(out: Terminal, found: TreeProposals) -> None:
    for it in found.proposals:
        out.say(bold(it.kind), f": {it.reason}  ", dim(f"{it.id} · {it.confidence:.2f}"))
        for item in it.items:
            out.say(f"    {_path([*item.path, item.text])}", clip=True)
        home = _path([*it.path, it.name] if it.name else it.path)
        out.say(Styled(f"  → {home}", "green"), dim("  new" * bool(it.name)), clip=True)
    if not found.proposals:
        note("There are none.")


def _decided(out: Terminal, it: ProposalDecided) -> None:
    undo = f"  `tree sync` writes it, and `dream undo {it.change}` takes it back."
    out.say(f"{it.status.capitalize()}.", dim(undo * bool(it.change)))


def _imported(out: Terminal, it: TreeImported) -> None:
    _files(out, it.changes or ())
    size = f"{plural(it.nodes, 'node')}, {plural(it.notes, 'note')}"
    news = "" if it.changes is None else f" {plural(len(it.changes), 'file')} had changed."
    out.say("Tree ", bold(it.id), f": {size}.{news}")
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
    "tree.outline": _headings,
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
    "tree.sync": _synced,
    "tree.proposals": _proposals,
    "tree.accept": _decided,
    "tree.reject": _decided,
    "tree.export": _exported,
}
