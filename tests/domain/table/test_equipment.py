import msgspec
import pytest

from dreamledger.domain.table.characters.equipment import attacks
from dreamledger.domain.table.characters.sheets import Sheet


@pytest.mark.parametrize(
    "level, loadout, weapon, damage",
    [
        (1, ["Dagger"], "Dagger", "1d6+3"),
        (1, ["Greatclub"], "Greatclub", "1d8+3"),
        (5, ["Quarterstaff"], "Quarterstaff", "1d8+3"),
        (11, ["Shortsword +1"], "Shortsword +1", "1d10+4"),
        (11, ["Shortbow"], "Shortbow", "1d6+3"),
        (17, [], "Unarmed Strike", "1d12+3"),
        (5, ["Quarterstaff", "Shield"], "Quarterstaff", "1d6+1"),
    ],
)
def test_martial_arts(ledger, level, loadout, weapon, damage):
    ledger.table.open("cloister")
    abilities = {"str": 12, "dex": 16}
    ledger.table.add("ash", max_hp=9, ac=10, classes={"monk": level}, abilities=abilities)
    [added] = ledger.log(type="table.added").events
    sheet = msgspec.convert(added.data["sheet"], Sheet, str_keys=True)
    assert attacks(sheet, loadout)[weapon].damage[0].dice == damage
