"""Markdown and text: files of rules, a harness's own memory files, and notes."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from difflib import SequenceMatcher
from pathlib import Path

from msgspec.structs import replace

from dreamledger.adapters.importers import rule_files
from dreamledger.adapters.importers.first_keys import masked_at_first
from dreamledger.adapters.importers.turns import digest
from dreamledger.adapters.projects import repository_of
from dreamledger.domain.ledger.masking import MASK, PRIVATE, mask
from dreamledger.domain.memory.events import Layer, Source
from dreamledger.domain.memory.state import FILE_SESSION
from dreamledger.features.memory.ports import Read, Said
from dreamledger.projections import front_matter, markdown

# What was mirrored into a file is never read back.
_OURS = re.compile(r"<!-- dreamledger:begin.*?(?:<!-- dreamledger:end.*?-->|\Z)", re.DOTALL)
# Nor is a world folder, which holds the game master's secrets.
_WORLD_PAGE = "<!-- Written by dreamledger"
_COMMENT = re.compile(r"^[ \t]*<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_RULE = re.compile(r"([-*_])(?: ?\1){2,}\s*")
_HASHES = re.compile(r" {0,3}#+\s")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]+")
# Keys depend on 0.1.0 having read quotations, years and a fence after an item's mark as text.
_ONLY_TEXT = re.compile(r"^(?=[ \t]*+(?:>|\d{4}|[-*+•\d][-*+\d.) \t\xa0]*+(?:```|~~~)))", re.M)
_INDEX_LINE = re.compile(r"\]\([^)\]]{0,1000}\.md\)")
_AUTO_LAYERS: dict[str, Layer] = {
    "user": "semantic",
    "feedback": "semantic",
    "project": "consolidated",
    "reference": "reference",
}
_NOTE_CHARS = 2400


def session_of(path: Path) -> str:
    return FILE_SESSION + digest(str(path))


def read(path: Path, text: str, importer: Path | None = None) -> Iterator[Said | Read]:
    """A file that a file of rules imports holds rules too."""
    session = session_of(path)
    # Masked whole, since a private span or a key may cross paragraphs.
    (now, places), at_first = mask(text), masked_at_first(text)
    pieces = list(_pieces(path, session, now, front_matter.fields, importer))
    firsts = {}
    if at_first != now or now.startswith("---"):  # 0.1.0 read all front matter by line.
        old = _pieces(path, session, at_first, front_matter.fields_by_line, importer)
        firsts = _keys_at_first(pieces, old)
    for said in pieces:
        marks = said.text.count(MASK) + said.text.count(PRIVATE) if places else 0
        yield replace(said, first_key=firsts.get(said.key, said.first_key), masked=marks)
    yield Read(session)


def _keys_at_first(pieces: list[Said], at_first: Iterable[Said]) -> dict[str, str]:
    """For each piece that is read otherwise now, the key of the one that stood in its place."""
    at_first = list(at_first)
    stored = {it.key: it.first_key or it.key for it in at_first}
    old, new = [it.key for it in at_first], [it.key for it in pieces]
    changes = SequenceMatcher(None, old, new).get_opcodes()
    return {
        now: stored[then]
        for change, old_start, old_end, start, end in changes
        if change == "replace"
        for now, then in zip(new[start:end], old[old_start:old_end], strict=False)
    }


def _pieces(
    path: Path,
    session: str,
    text: str,
    fields_in: Callable[[str], Iterable[tuple[str, str]]],
    importer: Path | None,
) -> Iterator[Said]:
    matter, text = front_matter.parted(_OURS.sub("", text))
    fields = dict(fields_in(matter))
    paths = ", ".join(it for key, it in front_matter.fields(matter) if key == "paths" and it)
    layer: Layer = "consolidated"
    source: Source = "tool"
    subfolder = ""
    folder: str | Path | None = repository_of(path.parent)
    if "dreamledger" in fields or text.startswith(_WORLD_PAGE):
        pieces = []
    elif home := rule_files.home_of(path) or (importer and rule_files.home_of(importer)):
        layer, source, subfolder = "directive", "user", rule_files.subfolder_of(home)
        lead = f"In {subfolder}/: " * bool(subfolder and not rule_files.home_of(path))
        lead += f"For {paths}: " * bool(paths)
        pieces, folder = [lead + it for it in _items(text)], repository_of(home)
        is_global = home.name in (".claude", ".codex") and folder in (None, Path.home())
        folder = None if is_global else folder or home
    elif path.name == "MEMORY.md":
        source, pieces = "assistant", [it for it in _items(text) if not _INDEX_LINE.search(it)]
        folder = _harness_project(path) or folder
    elif fields.get("type") in _AUTO_LAYERS and fields.keys() & {"name", "description"}:
        layer, source = _AUTO_LAYERS[fields["type"]], "assistant"
        pieces = [text.strip() or fields.get("description", "")]
        folder = _harness_project(path) or folder
    else:
        pieces = list(_sections(text, fields.get("title") or path.stem))
    time = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    for piece in filter(None, pieces):
        # Keyed by content, so that what was erased does not return from a copy of its file.
        key = f"ingest/file/{digest(str(folder), layer, piece)}"
        yield Said(
            key=f"{key}/{digest(subfolder)}" if subfolder else key,
            first_key=key if subfolder else None,
            text=piece,
            source=source,
            session=session,
            layer=layer,
            time=time,
            folder=str(folder) if folder else None,
            origin=str(path),
        )


def _harness_project(path: Path) -> str | None:
    """Claude Code's name for a project's folder is lossy, but its transcripts have the path."""
    for transcript in (
        sorted(path.parent.parent.glob("*.jsonl")) if path.parent.name == "memory" else ()
    ):
        with suppress(OSError, ValueError), transcript.open("rb") as file:
            if found := re.search(rb'"cwd": ?("(?:[^"\\]|\\.)+")', file.read(1 << 20)):
                return str(json.loads(found[1].decode(errors="replace"), strict=False))
    return None


def _blocks(text: str) -> Iterator[tuple[list[str], str]]:
    """Paragraphs and outermost list items, each under its headings. Code stays with its lead.

    These make the keys, so cutting a file anywhere else would bring back what was erased from it.
    """
    headings: dict[int, str] = {}
    lines: list[str] = []
    text = _COMMENT.sub("", text)
    source, item_indent = text.split("\n"), -1
    for block in markdown.blocks(_ONLY_TEXT.sub(".", text)):
        own = source[block.start : block.start + len(block.lines)]
        for line in ["\n".join(own)] if block.kind == "fence" else own:
            if not line.strip() or _RULE.fullmatch(line):
                lines += [""] if lines else []
                continue
            indent = len(line) - len(line.lstrip(" \t"))
            is_outer = indent <= (3 if item_indent < 0 else item_indent)
            is_item = is_outer and _ITEM.match(line, indent)
            is_apart = not lines or not (lines[-1] or indent or block.kind == "fence")
            is_underlined = is_apart and not is_item and len(own) == 2
            is_heading = block.level and (is_underlined or (is_outer and _HASHES.match(line)))
            if is_heading or is_item or is_apart:
                if lines:
                    yield list(headings.values()), "\n".join(lines).strip()
                lines, item_indent = [], indent if is_item else -1
            if is_heading:
                headings = {n: it for n, it in headings.items() if n < block.level}
                title = line if is_underlined else block.title
                headings[block.level] = title.strip().strip(" #")[:200]
                break
            lines.append(line)
    if lines:
        yield list(headings.values()), "\n".join(lines).strip()


def _items(text: str) -> Iterator[str]:
    """Each rule alone, with the heading and the lead-in that it needs to make sense."""
    lead, lead_used, above = "", True, list[str]()
    for headings, block in [*_blocks(text), ([], "")]:
        item = _ITEM.match(block)
        if not item or headings != above:
            if not lead_used:
                yield _under(above, lead)
            lead, lead_used = "", True
        above = headings
        if item:
            lead_used = True
            yield _under(headings, f"{lead} {block[item.end() :]}".strip())
        elif block.endswith(":") and len(block) < 300:
            lead, lead_used = block, False
        elif block and not re.fullmatch(r"@\S+", block):
            yield _under(headings, block)


def _under(headings: list[str], text: str) -> str:
    title = headings[-1] if headings else ""
    return text if title.lower() in ("", *rule_files.NAMES) else f"{title}: {text}"


def _sections(text: str, title: str) -> Iterator[str]:
    """A note by heading. A long section is cut between paragraphs."""
    above, body = "", ""
    for headings, block in _blocks(text):
        crumbs = " › ".join(dict.fromkeys([title, *headings]))
        if body and (crumbs != above or len(body) + len(block) > _NOTE_CHARS):
            yield above + body
            body = ""
        above, body = crumbs, body + ("\n" if _ITEM.match(block) else "\n\n") + block
    if body or text.strip():
        yield above + body if body else f"{title}\n\n{text.strip()}"
