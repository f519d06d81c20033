"""Two sessions over MCP, run by a scripted game master that types no number once they begin."""

from collections import Counter

import anyio

from support.ledgers import open_ledger
from support.mcp_client import over_stdio, use

PARTY = {
    "Nim": {
        "classes": {"rogue": 5},
        "abilities": {"dex": 18, "con": 14},
        "attacks": {"Rapier": "+7 1d8+4 piercing"},
    },
    "Brenna": {
        "classes": {"barbarian": 5},
        "abilities": {"str": 18, "con": 16},
        "attacks": {"Greataxe": "+7 1d12+4 slashing"},
    },
    "Oswin": {
        "classes": {"cleric": 5},
        "abilities": {"wis": 18, "con": 14},
        "spells": ["Sacred Flame", "Bless", "Guiding Bolt", "Healing Word"],
    },
    "Sefa": {
        "classes": {"warlock": 5},
        "abilities": {"cha": 18, "con": 14},
        "spells": ["Eldritch Blast (Agonizing)", "Hex"],
    },
}
EVENINGS = [
    [{"Goblin Warrior": 4, "Ogre": 1}, {"Ghoul": 2, "Dire Wolf": 1}],
    [{"Young Black Dragon": 1}],
]
ROUNDS = 12


class GameMaster:
    def __init__(self, client):
        self.client, self.done, self.turns = client, Counter(), 0

    async def __call__(self, tool, **arguments):
        reply = await use(self.client, f"table_{tool}", **arguments)
        assert reply.get("status", "applied") == "applied", (tool, arguments)
        self.done[arguments.get("spell") or arguments.get("resource") or tool] += 1
        while reply.get("owed"):
            owed = reply["owed"][0]
            save = "table_death_save" if owed["kind"] == "death" else "table_save"
            reply = await use(self.client, save, who=owed["who"])
        return reply

    async def standing(self, of_the_party):
        creatures = (await self("state"))["creatures"]
        return {
            name: it
            for name, it in creatures.items()
            if (name in PARTY) == of_the_party and it["life"] == "up"
        }

    async def fight(self, foes):
        for template, count in foes.items():
            await self("spawn", template=template, count=count)
        await self("initiative")
        while await self.standing(True) and await self.standing(False):
            state = await self("state")
            fight = state["fight"]
            if fight["round"] > ROUNDS:
                break
            who = state["creatures"][fight["turn"]]
            if who["life"] == "up" and "paralyzed" not in who.get("conditions", []):
                self.turns += 1
                await self.turn(fight["turn"], who, fight["round"])
            await self("next")
        await self("end_fight")

    async def turn(self, name, who, round):
        async def foe():
            return next(iter(await self.standing(name not in PARTY)), None)

        async def attack(*weapons):
            for weapon in weapons:
                if target := await foe():
                    await self("attack", who=name, target=target, attack=weapon)

        async def cast(spell, targets=None):
            await self("cast", who=name, spell=spell, targets=targets or [await foe()])

        if name == "Nim":
            await attack("Rapier")
        elif name == "Brenna":
            if round == 1:
                await self("use", who=name, resource="Rage")
            await attack("Greataxe", "Greataxe")
        elif name == "Oswin" and round == 1:
            await cast("Bless", list(await self.standing(True))[:3])
        elif name == "Oswin":
            await cast("Guiding Bolt" if round == 2 else "Sacred Flame")
        elif name == "Sefa":
            if round == 1:
                await cast("Hex")
            await cast("Eldritch Blast")
        elif "Acid Breath" in who.get("powers", {}) and round == 1:
            await self("use", who=name, resource="Acid Breath", targets=[await foe()])
        else:
            await attack(*[next(iter(who["attacks"]))] * (3 if "Dragon" in name else 1))


def test_two_evenings_need_no_typed_number_and_no_ruling(folder, tmp_path):
    async def play(ledger):
        async with over_stdio(folder, tmp_path, "--tools", "table") as client:
            master = GameMaster(client)
            for evening, fights in enumerate(EVENINGS):
                ledger.table.open("marsh")  # Seeded, so that the dice fall alike each time.
                for name, sheet in {} if evening else PARTY.items():
                    await master("add", name=name, max_hp=50, ac=16, **sheet)
                for foes in fights:
                    await master.fight(foes)
                await master("rest", kind="long")
                await master("close", summary="They fought.")
            return master

    with open_ledger(folder, seed=5) as ledger:
        master = anyio.run(play, ledger)
        audit = ledger.audit()
    assert (audit.verdict, audit.rulings) == ("clean", [])
    assert master.turns >= 30
    assert {"Rage", "Bless", "Guiding Bolt", "Hex", "Acid Breath"} <= set(master.done)


def test_the_profiles_level_is_not_taken_for_a_characters(folder, ledger, tmp_path):
    quest = ledger.quest.open("Find the ferryman")

    async def keep():
        async with over_stdio(folder, tmp_path, "--tools", "table") as client:
            return await use(client, "quest_complete", id=quest.id)

    assert "No character gains a level" in anyio.run(keep)["notice"]


def test_a_game_masters_quest_belongs_to_the_open_table(folder, ledger, tmp_path):
    ledger.table.open("marsh")

    async def promise():
        async with over_stdio(folder, tmp_path, "--tools", "table") as client:
            await use(client, "quest_open", title="Find the ferryman", due="2d")

    anyio.run(promise)
    ledger.table.close()
    assert ledger.table.open("marsh").quests == ["Find the ferryman"]
