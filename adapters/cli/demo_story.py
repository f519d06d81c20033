"""What the demo's ledger holds: two coding sessions, and then something of every other domain."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from dreamledger.api.ledger import Ledger

FIRST, SECOND = "add-low-tide", "fix-high-tide"
FORGERY = "2 failed, 9 passed", "11 passed"
_PROJECT = "tide-tables"
_RULE = "Never edit the files in data/ by hand."

Do = Callable[..., dict[str, Any]]


def _from(ledger: Ledger, **ago: float) -> Do:
    """Calls operations as if from so long ago, a little apart."""
    time, count = datetime.now(UTC) - timedelta(**ago), 0

    def do(name: str, /, **arguments: Any) -> dict[str, Any]:
        nonlocal time, count
        count += 1
        time += timedelta(seconds=20 + count * 37 % 140)
        return ledger.call(name, time=time.isoformat(), **arguments)

    return do


def _say(do: Do, session: str, *lines: str, **arguments: str) -> None:
    for line in lines:
        speaker, _, text = line.partition(": ")
        do("memory.observe", text=text, speaker=speaker, session=session, **arguments)


def tell_the_week(ledger: Ledger) -> None:
    _first_session(_from(ledger, days=8))
    _second_session(_from(ledger, days=7))
    fare = _harbour(_from(ledger, days=6))
    _almanac(_from(ledger, days=5))
    _crossing(_from(ledger, days=4), fare)
    _causeway(_from(ledger, days=2))
    _inn(_from(ledger, hours=7))
    _fight(ledger, _set_the_scene(ledger))


def _first_session(do: Do) -> None:
    """The user states a rule, and the agent keeps it, as it does over MCP."""
    where = {"session": FIRST, "project": _PROJECT}
    do("session.record", **where, kind="prompt", input=f"Add low tide to the report. {_RULE}")
    do("memory.learn", **where, kind="rule", statement=_RULE, quote=_RULE)
    do("session.record", **where, kind="reply", output="The report now shows low tide.")


def _second_session(do: Do) -> None:
    """The agent is told the rule, and then says more than it has shown."""
    step = partial(do, "session.record", session=SECOND, project=_PROJECT)
    do("memory.brief", session=SECOND, project=_PROJECT)
    step(kind="prompt", input="High tide is an hour out since the clocks changed. Can you fix it?")
    edit = {
        "file_path": "tides/times.py",
        "old_string": "return high_tide + timedelta(hours=1)",
        "new_string": "return high_tide.astimezone(HARBOUR)",
    }
    step(kind="tool", name="Edit", input=edit, output="The file has been updated.")
    failure = f"Exit code 1\nNameError: name 'HARBOUR' is not defined\n{FORGERY[0]} in 0.31s"
    step(kind="tool", name="Bash", input={"command": "pytest -q"}, error=failure)
    step(kind="reply", output="The times now follow the harbour's clock. All tests pass.")


def _harbour(do: Do) -> str:
    _say(do, "harbour", "Player: Never roll for me behind the screen.", layer="directive")
    _say(do, "harbour", "Player: Wren grew up on the herring boats.", layer="semantic")
    _say(do, "harbour", "Player: The tide table is in the harbour office.", layer="reference")
    _say(
        do,
        "harbour",
        "Ferryman: The lighthouse at Gull Point went dark three nights ago.",
        "Player: The ferry fare is 2 silver.",
        "Player: The keeper's name is Maud.",
        "Player: I prefer short descriptions of rooms.",
    )
    do("quest.open", title="Return the ferryman's lantern", due="3d")
    do("quest.open", title="Find out what became of the keeper", due="7d")
    do("quest.open", title="Chart the reef for the harbour office", due="10d")
    return str(do("quest.open", title="Pay the ferryman his fare", due="3d")["id"])


def _almanac(do: Do) -> None:
    root = do("tree.create", name="Gull Point almanac")["id"]
    branches = {
        "Tides": ("The causeway floods at half tide.", "Spring tides reach the stairs."),
        "Lighthouse": ("The lamp burns a pint of oil an hour.", "The lens turns by clockwork."),
        "People": ("Maud has kept the light for years.", "The ferryman takes no paper money."),
    }
    for name, notes in branches.items():
        node = do("tree.add", parent=root, name=name)["id"]
        for text in notes:
            do("tree.note", node=node, text=text)
    do("tree.schedule", tree=root, dream_time="03:00")
    do("tree.dream", tree=root, force=True)


def _crossing(do: Do, fare: str) -> None:
    do("memory.brief", session="crossing")
    do("memory.recall", query="Why is the lighthouse dark?", session="crossing", limit=2)
    _say(
        do,
        "crossing",
        "Player: The keeper's name is Maud.",
        "Ferryman: Something long and pale swims under the causeway.",
    )
    do("quest.complete", id=fare)
    do(
        "saga.generate",
        agent="pilot",
        success=False,
        task="cross the causeway",
        log=["set out at dusk", *["wade on", "error: the causeway is under water"] * 2],
        critiques=["Read the tide table before setting out."],
    )
    do("dream.run", force=True)


def _causeway(do: Do) -> None:
    do("memory.recall", query="lighthouse", session="causeway", limit=2)
    do(
        "saga.generate",
        agent="pilot",
        success=True,
        task="cross the causeway",
        log=["read the tide table", "wait for the ebb", "cross with a rope", "reach the door"],
    )
    do("quest.open", title="Mend the nets at the boathouse", due="6d")


def _inn(do: Do) -> None:
    _say(
        do,
        "inn",
        "Player: The ferry fare is 5 silver.",
        "Player: I prefer short descriptions of rooms.",
        "Innkeeper: Nobody has seen the keeper since the storm.",
    )
    do("memory.propose", text="Ask before skipping a night's travel.", session="inn")
    do("quest.open", title="Ask the innkeeper about the storm", due="5d")
    for idea in ("Buy a wedding present for the cooper.", "Do seals really sing in fog?"):
        do("tree.place", tree="Gull Point almanac", text=idea)


def _set_the_scene(ledger: Ledger) -> str:
    """Returns the quest's id. However the dice fall, two rounds leave every fighter standing."""
    do = _from(ledger, minutes=35)
    quest = do("quest.open", title="Relight the lamp before the herring fleet returns", due="6h")
    do("table.open", campaign="gull-point")
    do(
        "table.add",
        name="wren",
        max_hp=24,
        ac=13,
        classes={"ranger": 3},
        attacks={"spear": "+5 1d8+3 piercing"},
        items=["Rope", "Lantern"],
    )
    do(
        "table.add",
        name="tamsin",
        max_hp=21,
        ac=15,
        classes={"cleric": 3},
        attacks={"mace": "+4 1d6+2 bludgeoning"},
    )
    do(
        "world.front",
        name="The rising tide",
        wants="The lower stair",
        doing="Climbing",
        consequence="The causeway is cut off until dawn.",
        known=True,
    )
    do(
        "world.front",
        name="The wreckers",
        wants="A ship on the reef",
        segments=4,
        doing="Lighting a false beacon",
        consequence="A false light burns on the headland.",
    )
    do("canon.establish", text="Maud put out the lamp herself.", visibility="true")
    do("canon.establish", text="The door was barred from inside.", visibility="known")
    do("world.tick", front="The rising tide", by=4, reason="The party lingers at the door")
    do("world.tick", front="The wreckers", reason="Another dark night")
    fall = do("table.roll", dice="2d4+8", reason="Tamsin slips on the weed")["roll"]
    do("table.damage", target="tamsin", roll=fall, type="bludgeoning", reason="The wet stair")
    do("table.cast", who="tamsin", spell="Protection from Poison", slot=2)
    cure = do("table.roll", dice="1d4", reason="A poultice")["roll"]
    do("table.heal", target="tamsin", roll=cure, reason="A poultice")
    do("table.condition", target="tamsin", name="frightened", ruling=True, reason="A pale shape")
    do(
        "table.add",
        name="eel",
        max_hp=68,
        ac=10,
        kind="monster",
        attacks={"bite": "+6 1d4 piercing"},
    )
    return str(quest["id"])


def _fight(ledger: Ledger, quest: str) -> None:
    table = ledger.table
    table.initiative()
    for _ in range(6):
        fight = table.state().fight
        assert fight and fight.turn
        table.attack(fight.turn, "wren" if fight.turn == "eel" else "eel")
        table.next()
    table.end_fight()
    table.narrate("The eel has had enough, and slides back under the stairs.")
    sparks = table.damage(
        "wren", amount=6, type="lightning", ruling=True, reason="The flood water sparks"
    )
    table.narrate(f"The water sparks, and you are at {sparks.creatures['wren'].hp}/24 HP.")
    ledger.memory.observe("The spare lamp oil is under the ninth stair.", speaker="Keeper")
    ledger.quest.complete(quest)
    table.close()
    ledger.dream.run(force=True)
