"""The operation that reads memories from files. An `observe` need not load it."""

from dreamledger.app.memory.ingest import Ingest, Ingested, ingest
from dreamledger.app.operation import OWNER, Operation

INGEST = Operation(
    "memory.ingest", "Remember transcripts, memory files and notes.",
    Ingest, Ingested, ingest, "write", OWNER,
)  # fmt: skip
