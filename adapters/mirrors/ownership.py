"""Telling our bytes from the user's. Each file carries its own proof."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path

from dreamledger.adapters import disk
from dreamledger.adapters.faults import shown
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.memory.state import Status
from dreamledger.features.dream.ports import Synced

StatusOf = Callable[[str], Status | None]

_SIGNED = re.compile(r'---\r?\ndreamledger: "(\S+) (\w+)"\r?\n(.*)', re.DOTALL)
_OWNED = re.compile(r"---\n(?:(?!---).*\n)*?dreamledger: ")
"""Obsidian writes the properties of an edited note again, in its own way."""
_NAME = re.compile(r"(?:.*[ -])?(\d+-[0-9a-f]{10})\.md")
_BEGIN, _END = "<!-- dreamledger:begin", "<!-- dreamledger:end -->"
_BLOCK = re.compile(rf"^{_BEGIN}([^\r\n>]*)-->\r?\n(.*?)^{_END}", re.DOTALL | re.MULTILINE)


def _proof(text: str) -> str:
    return sha256(text.replace("\r\n", "\n").encode(errors="replace")).hexdigest()[:8]


def users_part(text: str) -> str | None:
    """A file without what was mirrored into it; None if that is all that it was."""
    rest = _BLOCK.sub("", text)
    return None if _OWNED.match(text) or (rest != text and not rest.strip()) else rest


def mirrored_spans(text: str) -> list[tuple[int, int]]:
    return [it.span() for it in _BLOCK.finditer(text)]


def _write(path: Path, content: bytes, was: bytes | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with disk.replacing(path) as draft:
        draft.write_bytes(content)
        if (path.read_bytes() if path.exists() else None) != was:
            raise StorageError("busy", f"{shown(path)} is being changed by another program.")
        if was is not None:
            draft.chmod(path.stat().st_mode)


def sync_notes(folder: Path, notes: Mapping[str, tuple[str, str]], status_of: StatusOf) -> Synced:
    """`notes` has a file name and the rest of the front matter and body, by memory id."""
    written, edited, waiting = 0, [], dict(notes)
    for path in sorted(folder.glob("*.md")):
        named = _NAME.fullmatch(path.name)
        if not named or status_of(id := named[1]) is None or not path.is_file():
            continue
        was = path.read_bytes()
        signed = _SIGNED.fullmatch(was.decode(errors="replace"))
        note = waiting.pop(id, None)
        if path.is_symlink() or not signed or (signed[1], signed[2]) != (id, _proof(signed[3])):
            edited.append((shown(path), id))
        elif note is None:
            path.unlink()
            written += 1
        elif _proof(note[1]) != signed[2]:
            _write(path, _signed(id, note[1]), was)
            written += 1
    for id, (name, rest) in waiting.items():
        _write(folder / name, _signed(id, rest), None)
    return Synced(written + len(waiting), edited)


def _signed(id: str, rest: str) -> bytes:
    return f'---\ndreamledger: "{id} {_proof(rest)}"\n{rest}'.encode()


def sync_block(path: Path, lines: Mapping[str, str], status_of: StatusOf) -> Synced:
    """Keeps one line for each memory id inside our markers, which list the lines that are ours."""
    path = path.resolve()
    was = path.read_bytes() if path.exists() else None
    encoding = json.detect_encoding(was or b"")
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    text = (was or b"").decode(encoding, errors)
    block = _BLOCK.search(text)
    if text.count(_BEGIN) != bool(block):
        raise StorageError("damaged", f"The dreamledger markers in {shown(path)} do not pair up.")
    if not block and not lines:
        return Synced(0)
    listed = dict(re.findall(r"(\S+):(\w+)", block[1])) if block else {}
    present = re.split(r"\r?\n", block[2])[:-1] if block else []
    proofs = set(map(_proof, present))
    ours = {proof for id, proof in listed.items() if status_of(id) is not None}
    theirs = [line for line in present if _proof(line) not in ours]
    # A line that is listed but gone was edited or deleted by the user, and is not put back.
    left = {id: it for id, it in listed.items() if it not in proofs or status_of(id) is None}
    kept = {id: line for id, line in lines.items() if id not in left}
    erased = [id for id in left if status_of(id) == "erased"]
    left = {
        id: "0" if id in erased else it for id, it in left.items() if theirs or id not in erased
    }
    proved = {id: _proof(line) for id, line in kept.items()} | left
    marks = "".join(f" {id}:{proof}" for id, proof in sorted(proved.items()))
    body = [*kept.values(), *theirs]
    body = present if sorted(present) == sorted(body) else body
    newline = "\r\n" if "\r\n" in text else "\n"
    new = newline.join([f"{_BEGIN}{marks} -->", *body, _END])
    if block:
        text = text[: block.start()] + new + text[block.end() :]
    else:
        text += newline * (0 if not text else 1 if text.endswith("\n") else 2) + new + newline
    content = text.encode(encoding, errors)
    if content != was:
        _write(path, content, was)
    return Synced(content != was, [(shown(path), id) for id in erased if theirs])
