"""What the application may expect of any store."""

from contextlib import closing
from functools import partial

import pytest

from dreamledger import StorageError
from dreamledger.adapters.postgres.store import PostgresStore
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.domain.ledger.schema import Schema
from dreamledger.features.domains import BUILT_IN
from support.ledgers import fails


@pytest.fixture(params=["sqlite", "postgres"])
def stores(request, folder):
    """Two connections to one ledger."""
    connect = partial(SqliteStore, folder, 0.05, Schema(BUILT_IN))
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database()
        connect = partial(PostgresStore, url, folder, 0.05, Schema(BUILT_IN))
    with closing(connect()) as one, closing(connect()) as two:
        yield one, two


def row(position):
    return position, "type", b"%064d\nsealed\ntext" % position


def write(store, *positions):
    with store.lock(), store.transaction():
        for position in positions:
            store.append(row(position))


def test_rows_come_back_as_they_went_in(stores):
    one, two = stores
    assert two.head().position == 0
    write(one, 1, 2, 3)
    assert list(two.page(1, 3)) == [row(2), row(3)]
    assert list(two.page(0, 2, reverse=True)) == [row(2), row(1)]
    assert two.head() == (3, f"{3:064}")


@pytest.mark.parametrize("positions", [(1,), (3,), (2, 4), (2, 2)])
def test_a_gap_or_a_second_history_is_refused_whole(stores, positions):
    write(stores[0], 1)
    with pytest.raises(StorageError):
        write(stores[1], *positions)
    assert stores[0].head().position == 1


def test_a_transaction_is_seen_only_by_its_writer_until_it_ends(stores):
    one, two = stores
    write(one, 1)
    with pytest.raises(KeyError), one.lock(), one.transaction():
        one.append(row(2))
        assert (one.head().position, two.head().position) == (2, 1)
        raise KeyError
    assert one.head().position == 1


def test_the_lock_excludes_and_gives_up(stores):
    with stores[0].lock(), fails("busy"):
        write(stores[1], 1)


def test_a_still_reader_sees_one_instant(stores):
    one, two = stores
    write(one, 1)
    with two.still():
        assert two.head().position == 1
        write(one, 2)
        assert two.head().position == 1
    assert two.head().position == 2
