"""Markdown and text: files of rules, a harness's own memory files, and notes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from difflib import SequenceMatcher
from pathlib import Path

from msgspec.structs import replace

from dreamledger.adapters.importers.first_keys import masked_at_first
from dreamledger.adapters.importers.turns import digest
from dreamledger.adapters.projects import repository_of
from dreamledger.domain.ledger.masking import MASK, PRIVATE, mask
from dreamledger.domain.memory.events import Layer, Source
from dreamledger.features.memory.ports import Read, Said
from dreamledger.projections.prose import parted

RULE_FILES = {"claude.md", "claude.local.md", "agents.md", "agents.override.md"}

# What was mirrored into a file is never read back.
_OURS = re.compile(r"<!-- dreamledger:begin.*?(?:<!-- dreamledger:end.*?-->|\Z)", re.DOTALL)
# Nor is a world folder, which holds the game master's secrets.
_WORLD_PAGE = "<!-- Written by dreamledger"
_COMMENT = re.compile(r"^[ \t]*<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(.*)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})\s*")
_RULE = re.compile(r"([-*_])(?: ?\1){2,}\s*")
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})(.*)")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]+")
_INDEX_LINE = re.compile(r"\]\([^)\]]{0,1000}\.md\)")
_AUTO_LAYERS: dict[str, Layer] = {
    "user": "semantic", "feedback": "semantic", "project": "consolidated", "reference": "reference",
}  # fmt: skip
_NOTE_CHARS = 2400


def read(path: Path, text: str) -> Iterator[Said | Read]:
    session = f"file:{digest(str(path))}"
    # Masked whole, since a private span or a key may cross paragraphs.
    (now, places), at_first = mask(text), masked_at_first(text)
    pieces = list(_pieces(path, session, now))
    firsts = _keys_at_first(pieces, _pieces(path, session, at_first)) if at_first != now else {}
    for said in pieces:
        marks = said.text.count(MASK) + said.text.count(PRIVATE) if places else 0
        yield replace(said, first_key=firsts.get(said.key), masked=marks)
    yield Read(session)


def _keys_at_first(pieces: list[Said], at_first: Iterable[Said]) -> dict[str, str]:
    """For each piece that is masked otherwise now, the key of the one that stood in its place."""
    old, new = [it.key for it in at_first], [it.key for it in pieces]
    changes = SequenceMatcher(None, old, new).get_opcodes()
    return {
        now: then
        for change, old_start, old_end, start, end in changes
        if change == "replace"
        for now, then in zip(new[start:end], old[old_start:old_end], strict=False)
    }


def _pieces(path: Path, session: str, text: str) -> Iterator[Said]:
    matter, text = parted(_OURS.sub("", text))
    lines = (line.strip().partition(":") for line in matter.split("\n"))
    fields = {
        name: re.sub(r"\A[\"']|[\"']\Z", "", it.strip()) for name, colon, it in lines if colon
    }
    layer: Layer = "consolidated"
    source: Source = "tool"
    folder: str | Path | None = repository_of(path.parent)
    if "dreamledger" in fields or text.startswith(_WORLD_PAGE):
        pieces = []
    elif path.name.lower() in RULE_FILES:
        layer, source, pieces = "directive", "user", list(_items(text))
        is_global = path.parent.name in (".claude", ".codex") and folder in (None, Path.home())
        folder = None if is_global else folder or path.parent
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
        yield Said(
            key=f"ingest/file/{digest(str(folder), layer, piece)}", text=piece, source=source,
            session=session, layer=layer, time=time, folder=str(folder) if folder else None,
            origin=str(path),
        )  # fmt: skip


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
    """Paragraphs and outermost list items, each under its headings. Code stays with its lead."""
    headings: dict[int, str] = {}
    lines: list[str] = []
    fence, after_blank, item_indent = "", False, -1
    for line in _COMMENT.sub("", text).split("\n"):
        mark, indent = _FENCE.match(line), len(line) - len(line.lstrip(" \t"))
        if mark and not fence:
            fence = mark[1]
        elif fence:
            fence = "" if mark and mark[1].startswith(fence) and not mark[2].strip() else fence
        else:
            if _UNDERLINE.fullmatch(line) and len(lines) == 1 and item_indent < 0:
                line = f"{'#' if line[0] == '=' else '##'} {lines.pop()}"
            if not line.strip() or _RULE.fullmatch(line):
                lines, after_blank = [*lines, ""] if lines else [], True
                continue
            heading = None if indent > item_indent >= 0 else _HEADING.match(line)
            item = _ITEM.match(line, indent) and indent <= (3 if item_indent < 0 else item_indent)
            if heading or item or (after_blank and not indent):
                if lines:
                    yield list(headings.values()), "\n".join(lines).strip()
                lines, item_indent = [], indent if item else -1
            if heading:
                depth = len(heading[1])
                headings = {n: it for n, it in headings.items() if n < depth}
                headings[depth] = heading[2].strip().strip(" #")[:200]
                continue
        lines.append(line)
        after_blank = False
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
    return text if title.lower() in ("", *RULE_FILES) else f"{title}: {text}"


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
