"""The order book of examples/own_domain.py, with and without its plugin."""

import os
import runpy
import sys
from datetime import datetime

import anyio
import pytest
from mcp import Client, StdioServerParameters
from msgspec import Struct, defstruct
from msgspec.structs import replace

import dreamledger
from dreamledger import extend as dl
from support.daemon import serving
from support.ledgers import ROOT, fails, files_holding, texts
from support.processes import run_apart

EXAMPLE = ROOT / "examples" / "own_domain.py"
BOOK = runpy.run_path(str(EXAMPLE))


def with_orders(folder):
    return dreamledger.open(folder, domains=BOOK["DOMAINS"], projections=BOOK["PROJECTIONS"])


@pytest.fixture
def note(folder, frequent_snapshots):
    """The id of an order with a note, in a ledger that has memories and payments too."""
    with with_orders(folder) as ledger:
        placed = ledger.order.place("A7", 900, note="For Zanzibarqux")
        ledger.memory.observe("The shop opens at nine")
        ledger.append({"op": "order.pay", "number": "A7", "cents": 100} for _ in range(9))
        return placed.id


def test_the_example_runs():
    assert len(EXAMPLE.read_text().splitlines()) < 100
    assert run_apart(command=[sys.executable, EXAMPLE]).out.splitlines() == [
        "Paid off at 4",
        "Due at #3: [[1000]]",
        "Taken: [[1400]]",
        "Erased: 1 Verifies: True",
    ]


def test_its_events_get_the_log_the_debugger_and_time_travel(folder, note):
    with with_orders(folder) as ledger:
        with fails("not_due"):
            ledger.order.pay("A7", 1)
        assert ledger.log(type="order.placed").events[0].summary == "number A7, cents 900"
        explained = ledger.why("order:A7")
        assert (explained.kind, explained.count, explained.now) == ("order", 10, {"due": 0})
        assert ledger.bisect("A7.due < 500").position == 8
        assert ledger.diff(3).changes[0].after == {"due": 0}
        assert ledger.sql("select count(*) from orders_history").rows == [[10]]
        assert ledger.sql("from takings", at=3).rows == []
        assert ledger.doctor().ok


def test_without_its_plugin_the_rest_still_works_and_nothing_is_lost(folder, note, tmp_path):
    with with_orders(folder) as ledger:
        ledger.sql("from orders")
    with dreamledger.open(folder) as plain:
        assert texts(plain.memory.recall("shop")) == ["The shop opens at nine"]
        assert plain.export(tmp_path / "all.jsonl").ok and plain.doctor().ok
        assert plain.log(type="order").events[0].data == {"number": "A7", "cents": 900}
        assert plain.erase(note).erased == [note]
        assert plain.salvage(tmp_path / "saved").lost == []
    assert files_holding(folder, "Zanzibarqux") == []
    with with_orders(folder) as ledger:
        assert ledger.sql("select due from orders").rows == [[0]] and ledger.doctor().ok


def test_a_new_version_of_a_domain_rebuilds_its_state(folder, note):
    [domain] = BOOK["DOMAINS"]
    unpaid = replace(
        domain, version=2, evolve={**domain.evolve, BOOK["OrderPaid"]: lambda *_: None}
    )
    with dreamledger.open(folder, domains=[unpaid]) as ledger:
        assert ledger.why("A7").now == {"due": 900}


def test_a_name_that_is_taken_is_refused(folder):
    with fails("bad_domain", "'memory'"):
        dreamledger.open(folder, domains=[replace(BOOK["DOMAINS"][0], name="memory")])


def test_every_door_loads_what_the_settings_name(folder, monkeypatch):
    folder.mkdir()
    (folder / "config.toml").write_text("plugins = ['own_domain']")
    missing = run_apart("--ledger", folder, "observe", "Still works")
    assert missing.status == 0 and "without the plugin 'own_domain'" in missing.err
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLE.parent), prepend=":")
    assert run_apart("order", "place", "A7", "--cents", 3, "--ledger", folder).out.startswith(
        "id: "
    )
    assert "Take orders and payments" in run_apart("--ledger", folder, "--help").out
    with serving(folder) as daemon:
        daemon.call("order.pay", number="A7", cents=1)
        assert "/api/v1/ops/order.pay" in daemon.request("/openapi.json")[1]["paths"]

    async def pay():
        words = ["-m", "dreamledger", "--ledger", str(folder), "mcp", "--tools", "order"]
        server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
        async with Client(server) as client:
            assert not (await client.call_tool("order_pay", {"number": "A7", "cents": 1})).is_error

    anyio.run(pay)
    assert run_apart("--ledger", folder, "--json", "why", "A7").json["now"] == {"due": 1}


class Lent(dl.Event, frozen=True):
    wire = "loan.lent"
    book: int
    due: dl.Instant


class Loan(Struct, frozen=True):
    due: dl.Instant


class Loans(dl.State):
    loans: dl.Shelf[int, Loan]


def lent(state, event, _):
    state.loans[event.book] = Loan(event.due)


def lending(*events, group="loan", **changes):
    class Desk(dl.Operations, group=group):
        lend = dl.writes(dl.Arguments, dl.deciding(lambda *_: drafts, dl.created), "Lend.")

    drafts = [dl.Draft(event) for event in events]
    return [replace(dl.Domain("loan", Loans, {Lent: lent}, [Desk]), **changes)]


def shaped(*fields, **members):
    return defstruct("Other", fields, bases=(dl.Event,), namespace=members, module=__name__)


NOON = datetime.fromisoformat("2027-02-01T12:00+02:00")


def test_sql_has_its_times_in_utc_and_its_numbers_as_numbers(folder):
    with dreamledger.open(folder, domains=lending(Lent(9, NOON), Lent(10, NOON))) as ledger:
        ledger.loan.lend()
        assert ledger.sql("select max(key), max(hour(due)) from loans").rows == [[10, 10]]


@pytest.mark.parametrize(
    "domains, cause",
    [
        (lending(group="library"), "'library' is built in"),
        (lending(group=None), "needs a group"),
        (lending(evolve={shaped(): lent}), "needs a line such as wire"),
        (lending(evolve={shaped(("due", datetime), wire="loan.x"): lent}), "must be an Instant"),
        (lending(state=type("S", (dl.State,), {"__annotations__": {"a": dict}})), "as a Shelf"),
        (lending(upcasters=[lent]), "must map each old event class"),
        (lending(upcasters={shaped(wire="loan.lent"): lent}), "Give the newer the next version"),
        (lending(Lent(1, NOON), evolve={}), "not in its domain's evolve"),
        (lending(Lent("1", NOON)), "Lent was not recorded: Expected `int`"),
    ],
)
def test_a_slip_in_a_declaration_is_named(folder, domains, cause):
    with fails("bad_domain", cause), dreamledger.open(folder, domains=domains) as ledger:
        ledger.loan.lend()


def test_a_stored_event_whose_class_has_changed_is_not_taken_for_damage(folder):
    with dreamledger.open(folder, domains=lending(Lent(1, NOON))) as ledger:
        ledger.loan.lend()
    changed = lending(evolve={shaped(("days", int), wire="loan.lent"): lent})
    with dreamledger.open(folder, domains=changed) as ledger, fails("bad_domain", "an upcaster"):
        ledger.memory.list()


def test_a_row_with_a_misspelt_column_is_refused(folder, note):
    class Misspelt(dl.Projection):
        name, columns = "misspelt", "cents BIGINT"

        def process_event(self, *_):
            yield {"cnets": 1}

    with dreamledger.open(folder, projections=[Misspelt()]) as ledger, fails("bad_domain", "cnets"):
        ledger.sql("from misspelt")
