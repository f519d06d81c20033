import json
import re
from pathlib import Path

import pytest

from dreamledger.features.domains import OPERATIONS
from dreamledger.features.table.ports import Worlds
from support.ledgers import fails, hurt
from support.table import everything_the_player_can_read, ruled, seen


@pytest.fixture
def town(ledger, table):
    table.add("ash", max_hp=20, ac=12)
    world = ledger.world
    world.place(
        "Inn",
        description="Low beams.",
        map="[inn]--?",
        dm_map="[inn]--[crypt]",
        exits=["Mill"],
        secret_exits=["Crypt"],
    )
    world.travel("inn")
    table.template("villager", max_hp=4, ac=10, description="Weathered.")
    table.spawn("villager", name="Odo")
    table.spawn("villager", name="Miller", place="Mill")
    return world


def section(scene, heading):
    return next(part for part in scene.text.split("\n\n") if part.startswith(f"## {heading}"))


def test_the_player_can_read_no_secret_anywhere(ledger, table, town, agent, player):
    ledger.canon.establish("Odo is a vampire", visibility="true", aliases=["vampire"], about="Odo")
    town.front("Choir", wants="the bell", doing="digging", consequence="flooding", every="1h")
    table.add("vampire bat", max_hp=9, ac=10, kind="monster", zone="rafters")
    table.add("lurker", max_hp=9, ac=10, kind="monster", hidden=True)
    table.check(
        "ash",
        task="spot the vampire",
        ability="wis",
        dc=97,
        hidden_dc=True,
        on_success="a trapdoor",
    )
    table.roll("1d6", reason="ambushers", hidden=True)
    table.initiative()
    table.attack("lurker", "ash", damage="1d4 piercing", advantage=True)
    table.end_fight()
    ruled(agent.table.damage, "lurker", amount=1, type="fire")
    bite = agent.table.damage("ash", amount=1, type="piercing", ruling=True, reason="vampires!")
    reads = json.dumps(player.call("table.answer", id=bite.id))
    table.narrate("Odo polishes a glass.")
    assert agent.memory.recall("is Odo a vampire?").hits
    table.wait("3h")
    table.check("ash", task="listen", ability="wis", dc=97, hidden_dc=True, physical=True)
    reads += everything_the_player_can_read(player) + json.dumps(
        player.call("table.attest", faces=[3])
    )
    world = Path(table.close(summary="The vampire waits.", loops=["A vampire?"]).world)
    pages = (page for page in world.rglob("*.md") if "dm" not in page.relative_to(world).parts)
    reads += everything_the_player_can_read(player) + "".join(p.read_text("utf-8") for p in pages)
    hidden = "vampire choir digging flooding lurker trapdoor ambushers crypt mill"
    assert [word for word in hidden.split() if word in reads.casefold()] == []
    assert ": 97" not in reads and "dc 97" not in reads.casefold() and "against 97" not in reads
    for name in ("sql", "replay", "diff", "why", "bisect"):
        with fails("forbidden"):
            player.call(f"ledger.{name}")
    with fails("forbidden"):
        player.table.scene(view="dm")
    assert "vampire" in (world / "dm/loops.md").read_text("utf-8") and ledger.audit().ok


def test_a_false_belief_looks_like_knowledge_until_it_is_disproved(ledger, table, player):
    known, false = (ledger.canon.establish(v.title(), visibility=v) for v in ("known", "false"))
    assert [fact.visibility for fact in player.canon.list().facts] == ["known", "known"]
    assert [it.data["stance"] for it in player.log(type="canon").events] == ["known", "known"]
    ledger.canon.reveal(false.id)
    assert [fact.visibility for fact in player.canon.list().facts] == ["known", "disproved"]
    with fails("already_told"):
        ledger.canon.reveal(known.id)


def test_a_secret_written_down_away_from_the_table_is_kept_too(ledger, table, player, tmp_path):
    secret = ledger.canon.establish("Odo is a vampire", visibility="true", aliases=["vampire"])
    table.close()
    (tmp_path / "plot.md").write_text("The vampire sleeps in the crypt.")
    ledger.memory.ingest(tmp_path / "plot.md")
    ledger.memory.propose("Never name the vampire")
    ledger.tree.note(ledger.tree.create("Plot").id, "The vampire fears the bell")
    ledger.saga.generate("dm", success=False, log=["error: no dice"], task="hide the vampire")
    ledger.session.set("prep", {"villain": "vampire"})
    ledger.quest.open("Unmask the vampire")
    ledger.quest.open("Ring the bell")
    reads = [player.call(it) for it in ("ledger.log", "memory.list", "quest.list", "saga.list")]
    assert "vampire" not in json.dumps(reads) and "Ring the bell" in json.dumps(reads)
    assert len(ledger.memory.recall("vampire").hits) >= 3

    ledger.session.record("play", "prompt", input="Is he a vampire?")
    assert len(player.log(text="vampire").events) == 1
    table.open(ledger.table.state().campaign)
    ledger.canon.reveal(secret.id)
    assert player.quest.list().quests[0].title == "Unmask the vampire"


def test_a_creature_named_for_a_secret_appears_when_it_is_told(ledger, table, player):
    fact = ledger.canon.establish("The chest bites", visibility="true", aliases=["mimic"])
    assert table.add("mimic", max_hp=58, ac=12, kind="monster").hidden
    with fails("leak"):
        table.reveal("mimic")
    ledger.canon.reveal(fact.id)
    assert list(player.table.state().creatures) == ["mimic"]


ENTRANCES = {
    "travel": ({"place": "Mill"}, lambda it, name: it.world.travel("Mill")),
    "move": ({"place": "Mill"}, lambda it, name: it.table.move(name, run_by="dm")),
    "reveal": ({"hidden": True}, lambda it, name: it.table.reveal(name)),
}


@pytest.mark.parametrize("entrance", ENTRANCES)
@pytest.mark.parametrize(
    "has",
    [{"items": ["wrecker's lamp"]}, {"spells": ["Wrecker Light"]}, {"uses": {"wrecker": "1/long"}}],
)
def test_a_creature_cannot_bring_a_secrets_name_into_sight(ledger, table, town, entrance, has):
    away, enter = ENTRANCES[entrance]
    table.add("Keeper", max_hp=9, ac=10, kind="npc", **away, **has)
    fact = ledger.canon.establish("He sinks ships", visibility="true", aliases=["wrecker"])
    with fails("leak", "Keeper"):
        enter(ledger, "Keeper")
    ledger.canon.reveal(fact.id)
    enter(ledger, "Keeper")
    assert "Keeper" in table.state(view="player").creatures


@pytest.mark.parametrize("entrance", ["travel", "move"])
def test_one_who_is_named_for_a_later_secret_arrives_hidden(ledger, table, town, player, entrance):
    away, enter = ENTRANCES[entrance]
    table.add("wrecker", max_hp=9, ac=10, kind="npc", **away)
    fact = ledger.canon.establish("He sinks ships", visibility="true", aliases=["wrecker"])
    enter(ledger, "wrecker")
    assert "wrecker" not in everything_the_player_can_read(player)
    ledger.canon.reveal(fact.id)
    assert "wrecker" in player.table.state().creatures


def test_telling_one_secret_does_not_give_away_another(ledger, table):
    chest = ledger.canon.establish("The chest bites", visibility="true", aliases=["mimic"])
    ledger.canon.establish("It ate the heir", visibility="true", aliases=["signet"])
    table.add("mimic", max_hp=58, ac=12, kind="monster", items=["signet"])
    with fails("leak", "item"):
        ledger.canon.reveal(chest.id)


def test_looks_and_spells_give_no_secret_away(ledger, table, town, player):
    ledger.canon.establish("He sinks ships", visibility="true", aliases=["wrecker"])
    table.spawn("villager", name="Keeper", place="Mill", description="A stooped wrecker.")
    town.travel("Mill")
    with fails("leak"):
        table.cast("Keeper", "Wrecker's Light")
    page = Path(table.close().world, "characters", "keeper.md").read_text("utf-8")
    assert "wrecker" not in everything_the_player_can_read(player) + page
    assert "stooped wrecker" in table.scene().text


def test_a_refused_narration_does_not_list_hidden_rolls(ledger, table):
    total = table.roll("1d6+700", reason="ambushers", hidden=True).total
    for told in (total, 9):
        with fails("contradiction", "no such roll"):
            table.narrate(f"You rolled a {told}.")
    assert table.narrate(f"The scout rolled a {total}.", hidden=True).id


def test_a_scene_labels_its_facts_and_holds_only_who_is_there(ledger, table, town):
    for visibility in ("true", "known", "suspected", "false"):
        ledger.canon.establish(f"A {visibility} thing", visibility=visibility)
    ledger.canon.establish("He waters the flour", visibility="true", about="Miller")
    ledger.canon.establish("A curse follows her", visibility="true", about="ash")
    scene = table.scene()
    for heading, text in (
        ("True", "true thing"),
        ("True", "curse"),
        ("Known", "known thing"),
        ("Suspected", "suspected thing"),
        ("False", "false thing"),
    ):
        assert text in section(scene, heading)
    assert scene.present == ["ash", "Odo"] and "flour" not in scene.text
    town.travel("Mill")
    assert table.scene().present == ["ash", "Miller"] and "flour" in table.scene().text


@pytest.mark.parametrize("budget", [1, 60, 300])
def test_a_scene_keeps_to_its_budget(ledger, table, town, budget):
    ledger.append(
        {"op": "canon.establish", "text": f"Fact {n} 東京", "visibility": "known"}
        for n in range(200)
    )
    scene = table.scene(budget=budget)
    assert len(scene.text.encode()) <= 4 * budget and scene.omitted > 100
    assert budget < 60 or "20/20 HP" in scene.text


def test_the_map_shows_only_what_has_been_found(ledger, table, town):
    [inn] = town.map().places
    assert (inn.map, inn.exits, inn.unexplored, inn.here) == ("[inn]--?", [], 1, True)
    town.travel("Crypt")
    assert [(it.name, it.exits) for it in town.map().places] == [
        ("Inn", ["Crypt"]),
        ("Crypt", ["Inn"]),
    ]


def test_a_companion_travels_with_the_party(ledger, table, town):
    with fails("not_the_players"):
        table.check("Odo", task="haggle", ability="cha", dc=10, physical=True)
    table.move("Odo", run_by="player")
    town.travel("Mill")
    assert (seen(ledger, "Odo").present, seen(ledger, "Odo").run_by) == (True, "player")


def test_a_clock_fills_only_while_the_party_is_elsewhere(ledger, table, town, player):
    town.front(
        "Rats",
        wants="grain",
        doing="gnawing",
        consequence="The inn falls in",
        segments=3,
        place="Inn",
        known=True,
    )
    table.wait("5 days")
    assert "Rats, 0/3" in player.table.scene().text
    town.travel("Mill", duration="20h")
    table.rest("long")
    assert "Rats, 1/3" in player.table.scene().text and ledger.canon.list().facts == []
    town.tick("rats", reason="The cat is gone")
    table.wait("9 days")
    assert [(it.text, it.visibility) for it in player.canon.list().facts] == [
        ("The inn falls in", "known")
    ]
    with fails("already_full"):
        town.tick("Rats", reason="more")


def test_closing_writes_what_lasts(ledger, table, town):
    ruled(table.item, "ash", "silver key")
    hurt(ledger, "ash", 7)
    ledger.canon.establish("Odo owes us", visibility="known")
    ledger.canon.establish("Odo waters the ale", visibility="true", about="Odo")
    town.front("Rats", wants="grain", doing="gnawing", consequence="ruin")
    table.narrate("Rain drums on the shutters.")
    world = Path(table.close(summary="A quiet night.", loops=["Whose key, and why?"]).world)
    pages = {p.relative_to(world).as_posix(): p.read_text("utf-8") for p in world.rglob("*.md")}
    for page, words in {
        "sessions/0001.md": ("A quiet night.", "Rain drums"),
        "loops.md": ("Whose key, and why?",),
        "canon.md": ("Odo owes us",),
        "characters/ash.md": ("silver key",),
        "locations/inn.md": ("Odo", "Low beams."),
        "dm/characters/odo.md": ("waters the ale",),
        "dm/clocks.md": ("Rats: 0/6", "gnawing"),
    }.items():
        assert all(each in pages[page] for each in words), page
    assert "13" not in pages["characters/ash.md"]
    (world / "mine.md").write_text("My notes")
    ledger._engine.ports.adapter(Worlds).discard()
    assert [page.name for page in world.rglob("*.md")] == ["mine.md"]
    town.write()
    assert all((world / page).read_text("utf-8") == text for page, text in pages.items())


def test_users_text_stays_text_in_names_and_pages(ledger, folder):
    ledger.table.open("..")
    for name in ("../../up", "CON", "a b", "a-b", "<img src=x>"):
        ledger.table.add(name, max_hp=5, ac=10, description="<script>x</script>\n# [a](b)\x1b[2J")
    world = Path(ledger.table.close().world)
    pages = list((world / "characters").iterdir())
    assert (
        world.parent == folder / "worlds"
        and len(pages) == 5
        and "con.md" not in [p.name for p in pages]
    )
    for page in pages:
        assert "\\<script\\>x" in page.read_text("utf-8") and "\x1b" not in page.read_text("utf-8")


def test_a_folder_that_cannot_be_written_does_not_stop_the_close(table, folder):
    (folder / "worlds").write_text("in the way")
    closed = table.close()
    assert closed.world is None and "worlds" in closed.unwritten and table.state().session is None


def test_the_guide_needs_no_ledger_and_names_real_operations(cli):
    text = cli("--json", "table", "guide").json["text"]
    named = set(re.findall(r"`(\w+\.\w+)`", text))
    assert "# The storyteller" in text and len(named) > 10 and named <= set(OPERATIONS)


def test_erasing_one_text_takes_its_copies_and_no_others(ledger, table, town):
    town.front("Rats", wants="grain", doing="gnawing", consequence="Ruin", segments=1, known=True)
    hurt(ledger, "Odo", 1)
    waited = table.wait("1 day", reason="Idling")
    told = ledger.canon.establish("A rumour", visibility="known")
    for id in (waited.id, told.id, ledger.log(text="Weathered", type="table.added").events[0].id):
        ledger.erase(id)
    assert [fact.text for fact in ledger.canon.list().facts] == ["Ruin", None]
    assert ledger.log(text="rumour").events == [] and len(ledger.log(text="a blow").events) == 1
    assert table.scene().present == ["ash", "Odo"]


def hand_over(ledger):
    ledger.table.item("elm", item="rope", ruling=True, reason="found")
    return ledger.table.item("oak", item="rope", giver="elm", reason="a zebra")


def say_a_secret(ledger):
    ledger.canon.establish("The king is a mimic", visibility="true", aliases=["mimic"])
    return ledger.table.roll("1d6", reason="a zebra meets the mimic")


def blast(table, reason):
    return table.area("yard", ability="dex", dc=40, reason=reason, failure_effects=["1d4 fire"])


@pytest.mark.parametrize(
    "command",
    [
        lambda it: blast(it.table, "a zebra"),
        lambda it: it.table.correct(blast(it.table, "a blast").id, reason="a zebra"),
        lambda it: it.table.spawn("villager", count=3, description="a zebra"),
        lambda it: it.world.place("Barn", description="a zebra", exits=["Pond"], known=True),
        hand_over,
        say_a_secret,
    ],
    ids=["area", "correct", "spawn", "place", "item", "withheld"],
)
def test_the_id_in_a_reply_erases_every_copy_of_the_commands_words(ledger, table, town, command):
    for name in ("elm", "oak"):
        table.add(name, max_hp=20, ac=12, zone="yard")
    reply = command(ledger)
    assert "zebra" in json.dumps(ledger.call("ledger.log", limit=1000))
    ledger.erase(reply.id)
    assert "zebra" not in json.dumps(ledger.call("ledger.log", limit=1000))


def test_a_campaign_resumes_with_its_own_summary_or_none(ledger):
    for name in ("keep", "marsh"):
        ledger.table.open(name)
    ledger.canon.establish("Maud is a hag.", visibility="true", aliases=["hag"], campaign="marsh")
    ledger.table.close(campaign="keep")
    ledger.table.close(campaign="marsh", summary="The hag got away.")
    assert ledger.table.open("keep").summary is None
    assert ledger.table.open("marsh").summary == "The hag got away."
