import pytest

from support.ledgers import open_ledger


@pytest.fixture
def ledger(folder, clock):
    """Seeded, so that its dice fall the same way every time."""
    with open_ledger(folder, clock=clock, seed=5) as opened:
        yield opened


@pytest.fixture
def table(ledger):
    """An open table, at which whatever the test does must then pass the audit."""
    ledger.table.open("keep")
    yield ledger.table
    if ledger.table.state(campaign="keep").session:
        assert ledger.table.close(campaign="keep").audit.problems == []
