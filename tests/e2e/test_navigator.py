import sys

from support.ledgers import ROOT
from support.processes import run_apart


def test_the_navigator_does_better_with_sagas():
    ran = run_apart("--grids", 10, command=[sys.executable, ROOT / "examples" / "navigator.py"])
    rows = {line[:12].strip(): line[12:].split() for line in ran.out.splitlines()[-4:]}
    without, with_ = ([float(each) for each in rows[name]] for name in ("Nothing", "Both"))
    assert without[:2] == with_[:2], "The first runs have nothing to go on, so they must be alike."
    assert with_[4] > without[4] and with_[5] < without[5]
    assert "SUGGERO" in ran.out
