import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamledger import DreamledgerError
from dreamledger.features.trees.dreamer import TreeDreamer
from support.ledgers import Clock, fails, length, open_ledger
from support.model_server import ModelServer
from support.trees import BEES, LIFE, TWO_THEMES, kinds, plant, shape, statuses


def test_cleanup_merges_deletes_and_is_undone(ledger, clock):
    ids = plant(
        ledger, {**LIFE, "recipe": ["Boil the rice."], "Unused": [], "C": ["c"], "C++": ["d"]}
    )
    before = shape(ledger, "Life")
    clock.advance(days=4)
    events = length(ledger)
    assert kinds(ledger.tree.dream("Life", dry_run=True)) == ["merge", "delete"]
    assert length(ledger) == events
    dream = ledger.tree.dream("Life")
    assert kinds(dream) == ["merge", "delete"]
    assert shape(ledger, "Life")["Recipes"][-1] == "Boil the rice."
    ledger.tree.note(ids["recipe"], "Later.")  # A merged node's id still leads somewhere.
    ledger.dream.undo(dream.id)
    assert shape(ledger, "Life") == before | {"Recipes": [*LIFE["Recipes"], "Later."]}
    clock.advance(days=30)
    assert ledger.tree.dream("Life").changes == []


def test_what_was_just_done_or_pinned_is_left_alone(ledger, clock):
    ids = plant(ledger, {**LIFE, "Kept": [], "Lists": TWO_THEMES})
    ledger.tree.pin(ids["Kept"])
    ledger.tree.pin(ids["Lists"])
    clock.advance(days=4)
    ledger.tree.add("Life", "New")
    ledger.tree.add("Life", "travel")
    assert ledger.tree.dream("Life").changes == []
    clock.advance(days=4)
    assert kinds(ledger.tree.dream("Life")) == ["merge", "delete"]


def test_a_stray_moves_to_a_better_parent(ledger, clock, mode):
    stray = "Serve the tomato soup with sourdough bread."
    plant(ledger, {**LIFE, "Finance": [*LIFE["Finance"], stray]})
    assert ledger.tree.dream("Life").changes == []
    clock.advance(days=4)
    assert kinds(ledger.tree.dream("Life")) == ["move"]
    assert shape(ledger, "Life") == {"": [], **LIFE, "Recipes": [*LIFE["Recipes"], stray]}


def test_a_long_list_is_divided_by_theme(ledger, mode):
    plant(ledger, {"Inbox": TWO_THEMES, "Other": ["x"]})
    dream = ledger.tree.dream("Life")
    after = shape(ledger, "Life")
    assert (after["Inbox/Guitar"], after["Inbox/Bicycle"]) == (TWO_THEMES[:5], TWO_THEMES[5:])
    [guitar] = [it.made.id for it in dream.changes if it.made.text == "Guitar"]
    ledger.tree.note(guitar, "Mine.")
    ledger.dream.undo(dream.id)
    assert shape(ledger, "Life") == {
        "": [],
        "Inbox": TWO_THEMES,
        "Inbox/Guitar": ["Mine."],
        "Other": ["x"],
    }


def test_bookmarks_are_grouped_by_their_sites(ledger):
    links = [
        f"https://www.{site}/{n}" for site in ("bakery.test", "cycling.example") for n in "12345"
    ]
    plant(ledger, {"Links": links, "Other": ["x"]})
    ledger.tree.place("Life", "https://www.unheard.invalid")
    assert kinds(ledger.tree.dream("Life")) == ["group", "group", "escalate"]
    assert shape(ledger, "Life")["Links/Bakery"] == links[:5]


def test_groups_that_share_no_word_get_everyday_names(ledger, model):
    ids = plant(ledger, {"Things": [], "Other": []})
    for name in "Apple Car Violin Banana Truck Piano Mango Bus Flute Pear Van Drums Plum".split():
        ledger.tree.add(ids["Things"], name)
    ledger.tree.dream("Life")
    wanted = {"Things/Fruit/Mango", "Things/Vehicles/Bus", "Things/Musical instruments/Flute"}
    assert wanted <= shape(ledger, "Life").keys()


def test_changes_are_capped_and_the_next_dream_goes_on(ledger, monkeypatch):
    monkeypatch.setattr("dreamledger.domain.trees.limits.CHANGES_PER_PASS", 2)
    plant(ledger)
    for _ in range(13):
        ledger.tree.add("Life", "Travel")
    dreams = [ledger.tree.dream("Life", force=True) for _ in range(3)]
    assert [len(it.changes) for it in dreams] == [10, 3, 0]
    assert "limit" in dreams[0].problems[0]


def test_the_drain_builds_places_and_escalates(ledger, mode):
    ids = plant(ledger)
    noise = ledger.tree.place("Life", "zxqv blorp").id
    early = ledger.tree.place("Life", "Tune the guitar strings").id
    bees = [ledger.tree.place("Life", text).id for text in BEES]
    music = ledger.tree.add("Life", "Music").id
    ledger.tree.note(music, "The guitar needs new strings.")
    dream = ledger.tree.dream("Life")
    assert kinds(dream) == ["build", "place", "escalate"]
    assert shape(ledger, "Life")[dream.changes[0].made.text] == BEES
    assert dream.changes[0].made.text in ("Bees", "Hive")
    items = {it.id: it for it in ledger.tree.holdings(ids["root"]).items}
    assert (items[noise].status, items[noise].attempts, items[early].node) == (
        "escalated",
        3,
        music,
    )
    ledger.dream.undo(dream.id)
    assert statuses(ledger, "Life") == dict.fromkeys([noise, early, *bees], "pending")
    assert ledger.tree.dream("Life", force=True).changes == []
    ledger.tree.retry(early)
    assert kinds(ledger.tree.dream("Life", force=True)) == ["place"]


def test_energy_is_spent_on_a_change_and_its_ancestors(ledger):
    ids = plant(ledger)
    deep = ledger.tree.add(ledger.tree.add(ids["Travel"], "Asia").id, "Japan").id
    ledger.tree.budget("Life", energy=4)
    assert [ledger.tree.dream("Life", force=True).energy for _ in range(3)] == [4, 2, 0]
    ledger.tree.note(deep, "Ride the bullet train.")
    assert ledger.tree.dream("Life", force=True).energy == 4
    shown = ledger.tree.show("Life")
    assert shown.tree.energy == 10 == sum(it.energy for it in ledger.dream.journal().dreams)
    assert shown.nodes[0].summary.startswith("Covers Recipes, Travel, Finance.")


def test_each_perspective_has_summaries_of_its_own(ledger, mode):
    plant(ledger)
    first = ledger.tree.understand("Life", perspective="taxes to pay")
    assert first.energy == 4 and first.encoding.startswith(f"Finance: {LIFE['Finance'][0]}")
    assert ledger.tree.understand("Life", perspective="Taxes to pay").energy == 0
    assert ledger.tree.show("Life", perspective="taxes to pay").nodes[0].summary == first.encoding
    assert ledger.tree.dream("Life").energy == 4


def test_a_tree_2000_deep_dreams(ledger, tmp_path):
    node = plant(ledger, {"A": ["x"], "B": []})["B"]
    for depth in range(2000):
        node = ledger.tree.add(node, f"Level {depth}").id
    ledger.tree.note(node, "The treasure is at the bottom.")
    assert ledger.tree.dream("Life").energy == 2003
    assert ledger.tree.place("Life", "More treasure at the bottom.").status == "placed"
    with fails("too_deep", "64"):
        ledger.tree.export("Life", tmp_path / "out")


def test_a_write_during_a_dream_is_kept(ledger, folder, clock, monkeypatch):
    ids, propose = plant(ledger, {**LIFE, "Unused": []}), TreeDreamer.propose
    clock.advance(days=4)

    def interrupted(self, plan):
        propose(self, plan)
        with open_ledger(folder, clock=clock) as other:
            other.tree.note(ids["Unused"], "Just in time.")
            with fails("already_dreaming"):
                other.tree.dream("Life", force=True)

    monkeypatch.setattr(TreeDreamer, "propose", interrupted)
    assert ledger.tree.dream("Life").changes == []
    assert shape(ledger, "Life")["Unused"] == ["Just in time."]


def test_each_stage_asks_its_own_model(configured):
    def reply(request):
        [field] = request.schema["properties"]
        section = request.question.split('"')[3]
        return {field: {"name": "Hobby gear", "summary": f"{section} matters.", "choice": 9}[field]}

    with ModelServer(reply) as server:
        tables = (
            f'[models.{it}]\nurl = "{server.url}"\nmodel = "{it}"\n' for it in ("big", "fast")
        )
        ledger = configured("".join(tables))
        plant(ledger, {"Inbox": TWO_THEMES, "Other": ["x"]})
        with fails("bad_config", "huge"):
            ledger.tree.assign("Life", "drain", model="huge")
        ledger.tree.assign("Life", "placement", model="fast")
        ledger.tree.assign("Life", "cleanup", model="big")
        dream = ledger.tree.dream("Life")
    asked = {(*it.schema["properties"], it.body["model"]) for it in server.requests}
    assert asked == {("name", "big"), ("summary", "fast")}
    # The model gave both groups one name, so the second was named without it.
    named = [(it.made.text, it.model) for it in dream.changes]
    assert named == [("Hobby gear", "big"), ("Bicycle", None)]
    assert ledger.tree.show("Life").nodes[0].summary == "Life matters."
    assert "local_mind" in ledger.progress.export().unlocked


def test_a_model_chooses_among_likely_homes(configured):
    with ModelServer({"choice": 1}) as server:
        ledger = configured(f'[models.default]\nurl = "{server.url}"\nmodel = "m"\n')
        plant(ledger)
        idea = ledger.tree.place("Life", "passport mortgage")
    assert idea.path in (["Travel"], ["Finance"]) and "the model m" in idea.reason
    assert "local_mind" in ledger.progress.export().unlocked


@pytest.mark.parametrize("said", ["Dragons guard distant gold.", "Recipes: Sourdough bread"])
def test_a_summary_that_is_invented_or_copied_is_not_used(configured, said):
    with ModelServer({"summary": said}) as server:
        ledger = configured(f'[models.default]\nurl = "{server.url}"\nmodel = "m"\n')
        plant(ledger, {"Recipes": ["Sourdough bread"], "Travel": ["Lisbon"]})
        assert ledger.tree.understand("Life").encoding.startswith("Covers Recipes, Travel.")
    assert len(server.requests) == 1


def test_a_failing_model_loses_no_idea_and_changes_nothing(configured):
    with ModelServer("not json") as server:
        ledger = configured(f'[models.default]\nurl = "{server.url}"\nmodel = "m"\nretries = 0\n')
        plant(ledger)
        assert ledger.tree.place("Life", "passport mortgage").status == "pending"
        before = length(ledger)
        with fails("model_failed"):
            ledger.tree.dream("Life")
    assert length(ledger) == before


NAMES = ["Recipes", "recipe", "Travel", "Guitar", "Bees", "Misc"]
TEXTS = [*BEES, *TWO_THEMES, *LIFE["Recipes"], "zxqv"]
VERBS = "add note note list place move pin wait dream dream undo undo_one retry".split()
STEPS = st.lists(
    st.tuples(st.sampled_from(VERBS), *[st.integers(0, 99)] * 2), min_size=8, max_size=24
)


@pytest.mark.usefixtures("frequent_snapshots")
@settings(max_examples=30)
@given(STEPS)
def test_dreams_and_undos_keep_every_note_once(steps):
    clock = Clock()
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_ledger(Path(scratch), clock=clock) as ledger,
    ):
        tree, ids = ledger.tree, plant(ledger, {"Recipes": LIFE["Recipes"], "Misc": TWO_THEMES})
        notes = {id: text for text, id in ids.items() if text in TEXTS}
        dreams, changes = [], []

        def step(verb, a, b):
            nodes = [it.id for it in tree.show("Life").nodes]
            node, items, text = nodes[a % len(nodes)], [*nodes, *notes], TEXTS[b % len(TEXTS)]
            if verb == "add":
                tree.add(node, NAMES[b % len(NAMES)])
            elif verb in ("note", "list"):
                notes.update(
                    {tree.note(node, it).id: it for it in (TEXTS if verb == "list" else [text])}
                )
            elif verb == "place":
                notes[tree.place("Life", text).id] = text
            elif verb == "move":
                tree.move(items[b % len(items)], node)
            elif verb in ("pin", "retry"):
                getattr(tree, verb)(items[-1 - b % len(items)])
            elif verb == "wait":
                clock.advance(days=4)
            elif verb == "dream":
                dreams.append((dream := tree.dream("Life", force=True)).id)
                changes.extend(it.id for it in dream.changes)
                again = tree.dream("Life", force=True)
                assert (again.changes, again.energy) == ([], 0)
            elif undoable := dreams if verb == "undo" else changes:
                ledger.dream.undo(undoable[a % len(undoable)])

        for each in steps:
            try:
                step(*each)
            except DreamledgerError as error:
                assert error.code in ("cycle", "too_small", "not_waiting", "not_placed")
            filed = [it for node in tree.show("Life").nodes for it in node.notes]
            waiting = [it for it in tree.holdings("Life").items if it.status != "placed"]
            assert Counter((it.id, it.text) for it in filed + waiting) <= Counter(notes.items())
            # Only a copy may go.
            kept = {it.text for it in filed} | {
                it.text for it in waiting if it.status != "dismissed"
            }
            assert kept == set(notes.values())
        assert ledger.doctor().ok
