"""Throwing away what can be rebuilt from the events."""

from dreamledger.features.domains import Context
from dreamledger.features.dream.ports import Cells
from dreamledger.features.history.sql import SqlEngine
from dreamledger.features.memory.ports import KeywordIndex, VectorIndex
from dreamledger.features.progress.ports import Stash
from dreamledger.features.sessions.ports import SessionIndex
from dreamledger.features.table.ports import Worlds
from dreamledger.features.trees.ports import TitleStash


def discard_words(context: Context) -> None:
    """Every projection that holds words, but for the keyword index, which can be purged."""
    context.live.kept.clear()
    port = context.port
    indexes = port(SessionIndex), port(SqlEngine), port(Cells)
    for cache in (*indexes, port(Stash), port(TitleStash), port(Worlds)):
        cache.discard()


def discard_indexes(context: Context) -> None:
    context.port(KeywordIndex).discard()
    context.port(VectorIndex).discard()


def discard_projections(context: Context) -> None:
    context.ports.snapshots.discard()
    discard_words(context)
    discard_indexes(context)
    context.live.forget()
