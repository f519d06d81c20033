import msgspec
import pytest

from dreamledger.domain.ledger.catalog import Catalog
from dreamledger.domain.ledger.events import TextErased
from dreamledger.domain.ledger.record import Event, Seal
from support.ledgers import START, fails


class WalkedFeet(Event, frozen=True):
    wire = "walked"
    feet: int


class WalkedYards(Event, frozen=True):
    wire, version = "walked", 2
    yards: int


class Walked(Event, frozen=True):
    wire, version = "walked", 3
    yards: int
    pace: str


UPCASTERS = {
    WalkedFeet: lambda old: WalkedYards(old.feet // 3),
    WalkedYards: lambda old: Walked(old.yards, "normal"),
}


def sealed(type, version, data):
    return Seal(
        type=type,
        version=version,
        format=1,
        position=7,
        prev="",
        command="c",
        role="owner",
        recorded=START,
        happened=START,
        data=msgspec.Raw(data),
    )


@pytest.mark.parametrize(
    "version, data",
    [(1, b'{"feet":30}'), (2, b'{"yards":10}'), (3, b'{"yards":10,"pace":"normal"}')],
)
def test_every_version_is_read_as_the_current_one(version, data):
    event = Catalog([Walked], UPCASTERS).decode(sealed("walked", version, data))
    assert event == Walked(10, "normal")


@pytest.mark.parametrize("type, version", [("walked", 4), ("walked.far", 1)])
def test_an_event_that_a_plugin_no_longer_declares_is_named(type, version):
    with fails("bad_domain", "neither the evolve nor the upcasters"):
        Catalog([Walked], UPCASTERS).decode(sealed(type, version, b"{}"))


def test_data_of_the_wrong_shape_is_located():
    with fails("damaged", "#7"):
        Catalog([TextErased], {}).decode(sealed(TextErased.wire, 1, b'{"positions":"far"}'))


def test_an_old_version_needs_an_upcaster():
    with fails("bad_domain", "upcasters"):
        Catalog([WalkedYards, Walked], {})
