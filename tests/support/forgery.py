"""Rewriting a ledger's history so that its chain is valid again."""

import hashlib
import json

from support.ledgers import database, records


def reseal(sealed, text):
    line = json.dumps(sealed, separators=(",", ":")).encode()
    hash = hashlib.sha256(b"dreamledger/seal/1\n" + line).hexdigest()
    return hash, b"\n".join((hash.encode(), line, text))


def rechain(folder, position, edit, *, onwards=True):
    """Calls `edit` on a sealed part, as a dict, and hashes it and all that follows anew."""
    stored, prev = records(folder), None
    with database(folder) as db:
        for at in range(position, len(stored) + 1 if onwards else position + 1):
            _, line, text = stored[at - 1].split(b"\n")
            sealed = json.loads(line)
            if at == position:
                edit(sealed)
            else:
                sealed["prev"] = prev
            prev, record = reseal(sealed, text)
            db.execute(
                "UPDATE stored_events SET state = ?, topic = ? WHERE rowid = ?",
                (record, sealed["type"], at),
            )
