"""Memories as an Obsidian vault's notes, as auto-memory files, and as a block of a rules file."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path

from dreamledger.adapters.faults import storage_error
from dreamledger.adapters.importers.rule_files import NAMES as RULE_FILES
from dreamledger.adapters.mirrors.ownership import StatusOf, sync_block, sync_notes
from dreamledger.domain.dream import limits
from dreamledger.domain.dream.settings import Mirror
from dreamledger.features.dream.ports import Synced
from dreamledger.projections.memory.views import MemoryView

_LINE_CHARS, _BLOCK_CHARS = 500, 8000
_AUTO_TYPES = {"directive": "feedback", "reference": "reference"}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")


class FileMirrors:
    def __init__(self, ledger_folder: Path) -> None:
        self._base = ledger_folder

    def sync(self, mirror: Mirror, memories: Sequence[MemoryView], status_of: StatusOf) -> Synced:
        path = self._base / mirror.path
        try:
            path = self._base / Path(mirror.path).expanduser()
            if mirror.kind == "obsidian":
                return _obsidian(path / "dreamledger", memories, status_of)
            # What came from a harness's own files is there already.
            memories = [it for it in memories if it.origin is None or not _is_own(it.origin, path)]
            if mirror.kind == "block":
                return sync_block(path, _lines(memories), status_of)
            return _auto_memory(path, memories, status_of)
        except (OSError, UnicodeError, RuntimeError) as error:
            raise storage_error(error, path) from None


def _is_own(origin: str, mirror: Path) -> bool:
    file = Path(origin)
    is_rules = file.name.lower() in RULE_FILES
    return file.is_relative_to(mirror.resolve()) or (is_rules and mirror.is_dir())


def _words(memory: MemoryView) -> str:
    said = f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text or ""
    return _CONTROLS.sub("", said)


def _inert(text: str) -> str:
    """No tag, comment, link, image or import of a file. Code spans are that already."""
    parts = re.split(r"((?<![`\\])`[^`\n]+`(?!`))", text)
    for at in range(0, len(parts), 2):
        plain = re.sub(r"([\\`\[\]%$]|(?<!\S)#)", r"\\\1", parts[at]).replace("<", "&lt;")
        parts[at] = re.sub(r"(?<!\w)@[^\s`\\]+", r"`\g<0>`", plain)
    return "".join(parts).replace("<!--", "&lt;!--")


def _one_line(memory: MemoryView) -> str:
    return " ".join(_words(memory).split())


def _file_name(memory: MemoryView, prefix: str = "") -> str:
    words = re.findall(r"[^\W_]+", (memory.text or "")[:200].lower())
    return f"{prefix}{'-'.join(words[:6])[:40].strip('-') or 'memory'}-{memory.id}.md"


def _front_matter(**fields: object) -> str:
    """JSON's strings and lists are YAML's too."""
    listed = (
        f"{name}: {json.dumps(it, ensure_ascii=False)}\n" for name, it in fields.items() if it
    )
    return "".join(listed) + "---\n"


def _lines(memories: Sequence[MemoryView]) -> dict[str, str]:
    lines, room = dict[str, str](), _BLOCK_CHARS
    for memory in memories:
        label = "Disputed: " if memory.disputed_with else "Rule: " * (memory.layer == "directive")
        line = f"- {label}{_inert(_one_line(memory)[: _LINE_CHARS + 1])}"
        if len(line) <= min(_LINE_CHARS, room) and line not in lines.values():
            lines[memory.id], room = line, room - len(line)
        if len(lines) == limits.MIRRORED_LINES:
            break
    return lines


def _auto_memory(folder: Path, memories: Sequence[MemoryView], status_of: StatusOf) -> Synced:
    notes, index = {}, {}
    for memory in memories[: limits.MIRRORED_LINES]:
        name, summary = _file_name(memory, "dreamledger-"), _one_line(memory)[:120]
        type = _AUTO_TYPES.get(memory.layer, "project")
        matter = _front_matter(name=name.removesuffix(".md"), description=summary, type=type)
        label = "Disputed: " * bool(memory.disputed_with)
        notes[memory.id] = name, f"{matter}\n{label}{_inert(_words(memory))}\n"
        index[memory.id] = f"- [{name}]({name}): {label}{_inert(summary)}"
    files = sync_notes(folder, notes, status_of)
    block = sync_block(folder / "MEMORY.md", index, status_of)
    return Synced(files.written + block.written, [*files.edited, *block.edited])


def _obsidian(folder: Path, memories: Sequence[MemoryView], status_of: StatusOf) -> Synced:
    links = {it.id: f"[[{_file_name(it).removesuffix('.md')}]]" for it in memories}
    notes, index = {}, {}
    for memory in memories:
        matter = _front_matter(
            aliases=[re.sub(r"[#|^:%\[\]]", "", _one_line(memory)[:80])],
            layer=memory.layer,
            status=memory.status,
            project=memory.project and _CONTROLS.sub("", memory.project),
            date=memory.time.date().isoformat(),
            sources=memory.sources[:20],
            disputed_with=[links[id] for id in memory.disputed_with if id in links],
            index="[[dreamledger]]",
        )
        quote = " ".join(_CONTROLS.sub("", memory.quote or "").split())
        source = f"\n> {_inert(quote)}\n" if quote and quote != memory.text else ""
        notes[memory.id] = _file_name(memory), f"{matter}\n{_inert(_words(memory))}\n{source}"
        index[memory.id] = f"- {memory.layer}: {links[memory.id]}"
    files = sync_notes(folder, notes, status_of)
    block = sync_block(folder / "dreamledger.md", index, status_of)
    return Synced(files.written + block.written, [*files.edited, *block.edited])
