"""Verify a ledger folder, a ledger.db or an export by the rules of docs/format.md.

A second implementation: it shares no code with dreamledger. Prints one line of JSON, and exits
with 0 if all is well, 1 if it found something, or 2 if it can give no verdict.
"""

import argparse
import hashlib
import json
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Row = tuple[int, bytes | None, bytes]  # position, topic (None in an export), record

TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,6})?Z")
REQUIRED = {"type": str, "version": int, "format": int, "position": int, "prev": str}
REQUIRED |= {"command": str, "role": str, "recorded": str, "happened": str, "data": dict}
OPTIONAL = {"more": bool, "session": str, "audience": str, "causes": list, "key": dict, "text": str}
ROLES = ("owner", "agent", "player")
ANCHOR = {"ledger": str, "length": int, "head": str}
EXPORTED = {"position": int, "hash": str, "sealed": str, "text": str}


def digest(purpose: str, data: bytes) -> str:
    return hashlib.sha256(f"dreamledger/{purpose}/1\n".encode() + data).hexdigest()


def parse(line: bytes) -> Json:
    """The JSON object on this line, or an empty one."""
    try:
        value = json.loads(line.decode())
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def has(value: Json, fields: dict[str, Any]) -> bool:
    return all(type(value.get(name)) is kind for name, kind in fields.items())


def well_formed(event: Json) -> bool:
    if not has(event, REQUIRED | {k: v for k, v in OPTIONAL.items() if k in event}):
        return False
    if event["role"] not in ROLES or event.get("audience", "all") not in ("all", "dm"):
        return False
    if event["type"] in ("ledger.created", "ledger.forked") and not has(
        event["data"], {"ledger": str}
    ):
        return False
    if event["type"] == "ledger.erased":
        named = event["data"].get("positions")
        if type(named) is not list or any(type(n) is not int for n in named):
            return False
    try:
        return all(
            TIME.fullmatch(t) and datetime.fromisoformat(t)
            for t in (event["recorded"], event["happened"])
        )
    except ValueError:
        return False


def database_rows(path: Path) -> Iterator[Row]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
        for position, topic, state in db.execute(
            "SELECT originator_version, CAST(topic AS BLOB), CAST(state AS BLOB)"
            " FROM stored_events ORDER BY originator_version"
        ):
            if type(position) is not int:
                raise ValueError("originator_version is not an integer primary key")
            yield position, topic or b"", state or b""


def export_rows(path: Path, closing_anchor: Json, problems: list[tuple[int, str]]) -> Iterator[Row]:
    """Yield the records, and put the last line in `closing_anchor` unless it is a record."""
    first: Json = {}
    item: Json = {}
    with path.open("rb") as file:
        for position, line in enumerate(file, 1):
            item = parse(line)
            if position == 1:
                first = item
            if has(item, EXPORTED):
                if item["position"] != position:
                    problems.append((position, "the line gives another position"))
                record = "\n".join((item["hash"], item["sealed"], item["text"]))
                yield position, None, record.encode(errors="surrogatepass")
            elif file.peek(1):
                yield position, None, b""
            else:
                closing_anchor.update(item)
    if not (has(first, EXPORTED) or has(item, EXPORTED) or has(item, ANCHOR)):
        raise ValueError(f"{path} is neither a ledger nor an export")


def verify(path: str | Path, anchor_file: str | Path | None = None) -> Json:
    """The verdict. Raises OSError, ValueError or sqlite3.Error if there can be none."""
    anchors = []
    if anchor_file is not None:
        anchors = [parse(x) for x in Path(anchor_file).read_bytes().splitlines() if x.strip()]
        if not anchors or not all(has(anchor, ANCHOR) for anchor in anchors):
            raise ValueError(f"{anchor_file} is not an anchor file")
    source = Path(path, "ledger.db") if Path(path).is_dir() else Path(path)
    with source.open("rb") as file:
        is_export = file.read(16) != b"SQLite format 3\0"
    closing_anchor: Json = {}
    problems: list[tuple[int, str]] = []
    rows = export_rows(source, closing_anchor, problems) if is_export else database_rows(source)

    heads: dict[int, str | None] = {anchor["length"]: None for anchor in anchors}
    textless: set[int] = set()
    erased: set[int] = set()
    before: Json = {}
    ledger, head, last, length = None, "0" * 64, 0, 0
    for position, topic, record in rows:
        length += 1
        if position < 1:
            problems.append((position, "positions count from 1"))
            continue
        if position != last + 1:
            problems.append((last + 1, "the record is missing"))
        stored, sealed, text = (*record.split(b"\n"), b"", b"")[:3]
        event = parse(sealed)
        hash = digest("seal", sealed)
        if stored != hash.encode():
            event = {}
        if has(event, {"format": int}) and event["format"] != 1:
            raise ValueError(f"unknown format {event['format']} at position {position}")
        event = event if well_formed(event) else {}
        checks = {
            "the record is not three lines": record.count(b"\n") == 2,
            "the hash is not that of the sealed part": stored == hash.encode(),
            "the sealed part is malformed": bool(event),
        }
        if event:
            checks |= {
                "the sealed position is another": event["position"] == position,
                "the topic is not the type": topic
                in (None, event["type"].encode(errors="surrogatepass")),
                "prev is not the hash of the record before": event["prev"] == head,
                "the text does not match its hash": not text
                or event.get("text") == digest("text", text),
            }
            if before:
                then, now = (datetime.fromisoformat(e["recorded"]) for e in (before, event))
                checks["recorded before the previous record"] = then <= now
            if before.get("more"):
                checks["the command before is unfinished"] = event["command"] == before["command"]
            if "text" in event and not text:
                textless.add(position)
            if event["type"] in ("ledger.created", "ledger.forked"):
                ledger = event["data"]["ledger"]
            if event["type"] == "ledger.erased":
                named = event["data"]["positions"]
                erased.update(n for n in named if n < position)
                problems += [
                    (n, "named by an erasure not after it") for n in named if n >= position
                ]
        problems += [(position, problem) for problem, holds in checks.items() if not holds]
        before, head, last = event, hash, position
        if position in heads:
            heads[position] = head

    if last == 0:
        problems.append((1, "the record is missing"))
    if before.get("more"):
        problems.append((last + 1, "the last command is unfinished"))
    if is_export and [closing_anchor.get(name) for name in ANCHOR] != [ledger, last, head]:
        problems.append((last + 1, "the export does not end with its final record's anchor"))
    problems += [(n, "the text is gone, but no erasure names it") for n in textless - erased]
    problems += [(n, "named by an erasure, but not erased") for n in erased - textless]
    agreed = all(a["ledger"] == ledger and a["head"] == heads[a["length"]] for a in anchors)
    return {
        "intact": not problems,
        "first_bad": min(problems)[0] if problems else None,
        "anchored": agreed if anchors else None,
        "length": length,
        "problems": [list(problem) for problem in sorted(problems)],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", help="a ledger folder, a ledger.db or an export")
    parser.add_argument("--anchor", metavar="FILE", help="anchors the ledger must agree with")
    args = parser.parse_args()
    try:
        result = verify(args.path, args.anchor)
    except (OSError, ValueError, sqlite3.Error) as error:
        sys.stderr.write(f"cannot verify: {' '.join(str(error).split())}\n")
        return 2
    sys.stdout.write(json.dumps(result) + "\n")
    return 0 if result["intact"] and result["anchored"] is not False else 1


if __name__ == "__main__":
    sys.exit(main())
