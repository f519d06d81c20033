"""A table to play at. Where a test needs a certain face, the player attests it."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from dreamledger import Refused
from support.ledgers import open_ledger

PASSAGES = Path(__file__).parents[1] / "table" / "passages"


def seen(ledger, name):
    return ledger.table.state().creatures[name]


def ruled(operation, *words, **arguments):
    return operation(*words, ruling=True, reason="the DM says so", **arguments)


def showing(ledger, operation, *words, faces, **arguments):
    """Declares a d20 roll, and has it fall so."""
    assert operation(*words, physical=True, **arguments).status == "waiting"
    return ledger.table.attest(faces if isinstance(faces, list) else [faces])


def everything_the_player_can_read(player):
    reads = [
        player.call(name)
        for name in ("table.state", "table.scene", "canon.list", "world.map", "memory.list")
    ]
    reads += [player.call("ledger.log", limit=10_000), player.call("ledger.audit")]
    for position in range(1, player.anchor().length + 1):
        try:
            reads.append(player.call("ledger.show", position=position))
        except Refused as error:
            reads.append(error.message)
    return json.dumps(reads).casefold()


def stage(ledger):
    """The turn that the labelled passages tell of. Their files begin by describing it."""
    table = ledger.table
    table.open("barrow")
    table.add("Mara", max_hp=31, ac=13, classes={"wizard": 5}, abilities={"dex": 14, "int": 18})
    table.add("Tobin", max_hp=22, ac=16, kind="npc", run_by="dm")
    table.add("ghoul", max_hp=36, ac=12, kind="monster")
    ledger.canon.establish(
        "The abbot poisoned the well", visibility="true", aliases=["poisoner", "Brother Ash"]
    )
    ledger.canon.establish(
        "The ferryman is a werewolf", visibility="true", aliases=["werewolf", "shapeshifter"]
    )
    table.narrate("The barrow is cold.")
    showing(
        ledger,
        table.check,
        "Mara",
        task="force the tomb door",
        ability="dex",
        dc=17,
        hidden_dc=True,
        on_success="The door grinds open",
        faces=6,
    )
    ruled(table.damage, "Mara", amount=9, type="slashing")
    ruled(table.heal, "Mara", amount=4)
    table.cast("Mara", "Scorching Ray", slot=2)
    roll = table.attest([6, 5], dice="2d6", reason="the ray").roll
    table.damage("ghoul", roll=roll, type="fire", reason="the ray")
    ruled(table.temp_hp, "Tobin", amount=5)


def score(ledger, name):
    """Each passage, with its label and what `narrate` made of it: ok, warn or refuse."""
    stage(ledger)
    for line in (PASSAGES / name).read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            label, text = line.split(" ", 1)
            yield label, _verdict(ledger, text), text


def _verdict(ledger, text):
    """In a fork, so that every passage meets the same turn."""
    with TemporaryDirectory() as folder:
        ledger.fork(folder)
        with open_ledger(folder) as fork:
            try:
                return "warn" if fork.table.narrate(text).warnings else "ok"
            except Refused:
                return "refuse"
