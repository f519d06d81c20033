"""The mechanics of SRD 5.2 that come with the package. Each file is read when first needed."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

import msgspec

from dreamledger.domain.table.characters.sheets import Sheet

_FOLDER = Path(__file__).with_name("srd")


def _lines(name: str) -> dict[str, str]:
    lines = (it.partition(" = ") for it in (_FOLDER / name).read_text("utf-8").splitlines())
    return {name: text for name, _, text in lines if text and not name.startswith("#")}


class ShippedRules:
    @cached_property
    def spells(self) -> dict[str, str]:
        written = _lines("spells.txt")
        compiled = _lines("spells-compiled.txt").items()
        return {
            name: f"{text}; {written[name]}" if name in written else text for name, text in compiled
        }

    @cached_property
    def spell_lists(self) -> dict[str, list[str]]:
        return {name: spells.split("; ") for name, spells in _lines("spell-lists.txt").items()}

    @cached_property
    def features(self) -> dict[str, str]:
        return _lines("features.txt")

    @cached_property
    def monsters(self) -> dict[str, Sheet]:
        return msgspec.json.decode((_FOLDER / "monsters.json").read_bytes(), type=dict[str, Sheet])


SRD = ShippedRules()
