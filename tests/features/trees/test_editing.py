from support.ledgers import fails, files_holding, open_ledger
from support.trees import BEES, LIFE, kinds, plant, shape, statuses


def test_nodes_and_notes_are_renamed_moved_and_deleted(ledger):
    ids = plant(ledger, {"A": ["one"], "B": ["two"]})
    ledger.tree.rename(ids["A"], "  First \n branch ")
    ledger.tree.move(ids["B"], ids["A"])
    ledger.tree.move(ids["one"], ids["B"])
    assert shape(ledger, "life") == {"": [], "First branch": [], "First branch/B": ["one", "two"]}
    with fails("not_empty", "recursive"):
        ledger.tree.delete(ids["A"])
    ledger.tree.delete(ids["A"], recursive=True)
    assert shape(ledger, "life") == {"": []}
    assert ledger.memory.recall("two").hits == []
    ledger.tree.move(ids["two"], ids["root"])
    assert [hit.id for hit in ledger.memory.recall("two").hits] == [ids["two"]]


def test_a_tree_is_pinned_and_deleted_by_its_name(ledger):
    plant(ledger, name="2-year plan")
    assert ledger.tree.pin("2-year plan").changed
    ledger.tree.delete("2-year plan", recursive=True)
    assert ledger.tree.list().trees == []


def test_a_misspelt_tree_is_met_with_a_suggestion(ledger):
    ledger.tree.create("Other")
    with fails("not_found", "Did you mean 'Other'"):
        ledger.tree.show("Othr")


def test_a_clear_idea_is_filed_with_its_reason(ledger, mode):
    ids = plant(ledger)
    idea = ledger.tree.place(ids["root"], "More garlic in the tomato soup", key="k")
    assert (idea.status, idea.node, idea.path) == ("placed", ids["Recipes"], ["Recipes"])
    assert idea.reason and 0.75 <= idea.confidence <= 1
    assert ledger.tree.place(ids["root"], "More garlic in the tomato soup", key="k") == idea
    assert ledger.tree.search(ids["root"], "passport").hits[0].id == ids[LIFE["Travel"][1]]


def test_meaning_files_an_idea_that_shares_no_word(ledger, model):
    ids = plant(ledger)
    assert ledger.tree.place(ids["root"], "Lasagne with ricotta").node == ids["Recipes"]
    assert ledger.tree.place(ids["root"], "Cheap flights to Tokyo").node == ids["Travel"]
    assert ledger.tree.place(ids["root"], "Quantum entanglement of photons").node is None


def test_an_ambiguous_idea_waits_with_its_candidates(ledger, agent):
    ids = plant(ledger)
    idea = agent.tree.place(ids["root"], "passport mortgage")
    assert (idea.status, idea.node, idea.source) == ("pending", None, "chat")
    assert {it.node for it in idea.candidates} == {ids["Travel"], ids["Finance"]}
    ledger.tree.dismiss(idea.id)
    assert statuses(ledger, "Life") == {idea.id: "dismissed"}
    ledger.tree.retry(idea.id)
    assert statuses(ledger, "Life") == {idea.id: "pending"}
    with fails("forbidden"):
        agent.tree.move(idea.id, ids["Travel"])
    ledger.tree.move(idea.id, ids["Travel"])
    assert statuses(ledger, "Life") == {idea.id: "placed"}


def test_a_memory_dream_leaves_notes_alone_and_recall_finds_them(ledger, clock):
    rule = "Always run the linter before you commit."
    ids = plant(ledger, {"A": [rule], "B": [rule + " "]})
    before = shape(ledger, "Life")
    clock.advance(days=400)
    assert kinds(ledger.dream.run()) == ["archive"]
    assert ledger.memory.list(layer="directive").memories == []
    assert shape(ledger, "Life") == before
    assert ledger.memory.recall("linter").hits[0].id in (ids[rule], ids[rule + " "])


def test_erasing_a_note_takes_what_dreams_made_of_it(folder):
    with open_ledger(folder) as ledger:
        ids = plant(ledger)
        secret = ledger.tree.place("Life", "Zanzibarite bees, kept in a hive of Zanzibarite.").id
        for text in BEES:
            ledger.tree.place("Life", text)
        ledger.tree.dream("Life")
        ledger.tree.understand("Life", perspective="a hive")
        assert any("Zanzibarite" in it.summary for it in ledger.tree.show("Life").nodes)
        ledger.erase(secret)
    assert files_holding(folder, "Zanzibarite") == []
    with open_ledger(folder) as ledger:
        assert shape(ledger, "Life") == {"": [], **LIFE, "?": BEES}
        again = ledger.tree.dream(ids["root"], force=True)
        assert (kinds(again), again.energy) == (["rename"], 2)
        assert shape(ledger, "Life")["Bees"] == BEES


def test_the_command_line_shows_text_as_text(cli):
    cli("tree", "create", "Life")
    cli("tree", "add", "Life", "--name", "Red\x1b[31m")
    cli("tree", "add", "Life", "--name", "Blue")
    assert "waits" in cli("tree", "place", "Life", "--text", "zxqv").out
    assert "1 escalate), for 3 energy" in cli("tree", "dream", "Life").out
    assert "escalated: zxqv" in cli("tree", "holdings", "Life").out
    shown = cli("tree", "show", "Life").out
    assert "Red\\x1b[31m" in shown and "\x1b" not in shown
    assert "Blue" in cli("sql", "SELECT name FROM tree_nodes").out
