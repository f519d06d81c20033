import sys

import pytest

from support.ledgers import fails, files_holding
from support.model_server import ModelServer
from support.trees import LIFE, ids_by_path, kinds, listed, plant, shape
from support.vaults import case, contents, page, write

PERSONAL = case("personal-vault")
SOUPS = [f"{it} soup" for it in ("Leek", "Onion", "Tomato", "Lentil")]
KITCHEN = {
    "Garden/Leeks.md": "See [[Kitchen/Leek soup]].",
    **{f"Kitchen/{it}.md": f"Simmer the {it} in stock, then blend." for it in SOUPS},
    **{
        f"Kitchen/{it}.md": f"{it}: bought in spring."
        for it in "Knives Oven Fridge Napkins Timer Kettle Shelves Apron Sink Bins".split()
    },
}


@pytest.fixture
def vault(ledger, tmp_path, clock):
    ledger.tree.import_(vault := write(tmp_path / "V", PERSONAL["notes"]))
    clock.advance(days=4)
    return vault


@pytest.fixture
def proposal(ledger, tmp_path, clock):
    ledger.tree.import_(write(tmp_path / "V", KITCHEN))
    before = shape(ledger, "V")
    assert kinds(ledger.tree.dream("V")) == ["propose"] and shape(ledger, "V") == before
    [found] = ledger.tree.proposals("V").proposals
    return found


def test_a_dream_moves_no_file_and_proposes_only_what_is_right(model, ledger, vault):
    before = shape(ledger, "V")
    ledger.tree.dream("V")
    assert shape(ledger, "V") == before and ledger.tree.sync("V").written == []
    found = {
        item.text: [*it.path, it.name][: 2 if it.name else 1]
        for it in ledger.tree.proposals("V").proposals
        for item in it.items
    }
    right = {f"{it} soup": ["Recipes", "Soup"] for it in ("Chicken", "Leek", "Tomato")}
    right |= {"Miso salmon": ["Recipes"], "Prompt caching": ["Work"], "Tile quote": ["Projects"]}
    assert len(found) >= 4 and all(right.get(name) == home for name, home in found.items()), found


def test_an_accepted_group_is_written_with_its_links_and_can_be_undone(ledger, proposal, tmp_path):
    assert (proposal.kind, proposal.path, proposal.name) == ("group", ["Kitchen"], "Soup")
    assert sorted(it.text for it in proposal.items) == sorted(SOUPS)
    before, accepted = contents(vault := tmp_path / "V"), ledger.tree.accept(proposal.id)
    ledger.tree.sync("V")
    assert (vault / "Garden/Leeks.md").read_text() == "See [[Kitchen/Soup/Leek soup]]."
    assert ledger.tree.proposals("V", status="accepted").proposals[0].id == proposal.id
    with fails("answered"):
        ledger.tree.reject(proposal.id)
    ledger.dream.undo(accepted.change)
    ledger.tree.sync("V")
    assert contents(vault) == before and "Kitchen/Soup" not in shape(ledger, "V")


def test_a_rejected_proposal_is_not_made_again(ledger, proposal, agent, tmp_path):
    with fails("forbidden"):
        agent.tree.accept(proposal.id)
    assert ledger.tree.show("V").proposals == 1
    assert ledger.tree.reject(proposal.id).status == "rejected"
    write(tmp_path / "V", {"Garden/Kale.md": "Net it."})
    assert ledger.tree.dream("V", force=True).changes == []
    assert ledger.tree.proposals("V").proposals == []


def test_a_proposal_keeps_up_with_the_folder(ledger, proposal, tmp_path):
    (tmp_path / "V/Kitchen/Leek soup.md").unlink()
    ledger.tree.import_(tmp_path / "V")
    assert len(ledger.tree.proposals("V").proposals[0].items) == 3
    ledger.tree.pin(ids_by_path(ledger, "V")["Kitchen"])
    assert ledger.tree.proposals("V", status="outdated").proposals[0].id == proposal.id
    with fails("outdated"):
        ledger.tree.accept(proposal.id)


def test_proposals_on_the_command_line(cli, tmp_path):
    cli("tree", "import", write(tmp_path / "V", KITCHEN))
    assert "proposed group" in cli("tree", "dream", "V").out
    shown = cli("tree", "proposals", "V").out
    assert "Kitchen › Leek soup" in shown and "→ Kitchen › Soup" in shown
    assert "Accepted" in cli("tree", "accept", shown.split("\n")[0].split()[-3]).out


def test_a_copy_of_a_file_goes_when_accepted_and_its_links_lead_to_the_other(ledger, tmp_path):
    same = "Prune in February.\n# Feed\nTwice a year."
    files = {"G/Roses.md": same, "G/Roses 1.md": same, "H/a.md": "[[Roses 1]]", "H/b.md": same}
    files |= {
        f"G/Lock {n}.md": f"The lock of the shed has the password: hunter{n}Xy9!" for n in "12"
    }
    ledger.tree.import_(vault := write(tmp_path / "V", files))
    ledger.tree.dream("V")
    [found] = ledger.tree.proposals("V").proposals
    change = ledger.tree.accept(found.id).change
    assert listed(ledger.tree.sync("V").written) == ["edited H/a.md", "removed G/Roses 1.md"]
    assert (vault / "H/a.md").read_text() == "[[Roses]]"
    ledger.dream.undo(change)
    assert shape(ledger, "V")["G/Roses 1/Feed"] == ["Twice a year."]


def test_identical_notes_are_merged_and_parted_again(ledger, folder):
    ids, text = plant(ledger), LIFE["Travel"][0]
    ledger.tree.note(ids["Travel"], text)
    ledger.tree.note(ids["Finance"], text)
    ledger.tree.place("Life", text)
    before, dream = shape(ledger, "Life"), ledger.tree.dream("Life")
    assert kinds(dream) == ["duplicate", "duplicate"]
    assert shape(ledger, "Life") == {"": [], **LIFE, "Finance": [*LIFE["Finance"], text]}
    assert len(ledger.memory.recall("Lisbon").hits) == 2
    ledger.dream.undo(dream.id)
    assert shape(ledger, "Life") == before and len(ledger.memory.recall("Lisbon").hits) == 4
    assert "duplicate" not in kinds(ledger.tree.dream("Life", force=True))


TRIP = [
    "The flight to Osaka leaves at nine.",
    "The hotel is near the station.",
    "Check in for the flight online.",
    "Breakfast at the hotel is extra.",
    "Bring cash.",
]


def test_a_thin_branch_is_expanded_where_its_notes_part(ledger, mode):
    plant(ledger, {**LIFE, "Japan": TRIP})
    assert kinds(ledger.tree.dream("Life")) == ["expand", "expand"]
    found = shape(ledger, "Life")
    assert [found[f"Japan{it}"] for it in ("/Flight", "/Hotel", "")] == [
        TRIP[0:3:2],
        TRIP[1:4:2],
        TRIP[4:],
    ]


def test_a_model_may_expand_a_branch_only_with_its_own_notes(configured):
    sections = [("Flights", [1, 3, 9]), ("Staying", [1, 2, 4]), ("Nightlife", [])]
    division = {"sections": [{"name": a, "notes": b} for a, b in sections]}
    with ModelServer(division) as server:
        ledger = configured(f'[models.cleanup]\nurl = "{server.url}"\nmodel = "m"\n')
        plant(ledger, {"Japan": TRIP, "Other": ["x"]})
        ledger.tree.dream("Life")
    found = shape(ledger, "Life")
    assert (found["Japan/Flights"], found["Japan/Staying"]) == (TRIP[0:3:2], TRIP[1:4:2])
    assert "Japan/Nightlife" not in found


def test_titles_aliases_and_tags_count(ledger, vault, mode, folder):
    pods = page("# Pods\nIt schedules them.", "aliases: [k8s]", "tags: [ops/cluster]")
    ledger.tree.import_(write(vault, {"Work/Kube.md": pods, "Daily/x.md": "Lent Dune to Theo."}))
    first = ledger.memory.recall("Dune").hits[0]
    assert (first.title, first.text) == ("Reading / Dune", PERSONAL["notes"]["Reading/Dune.md"])
    assert first.id in [it.id for it in ledger.memory.recall("what did I make of Dune?").hits[:3]]
    for name in ("k8s", "cluster", "kube"):
        assert "It schedules them." in [it.text for it in ledger.memory.recall(name).hits[:2]]
        assert "It schedules them." in [it.text for it in ledger.memory.dossier(name).mentions]
    ledger.tree.rename(node := ids_by_path(ledger, "V")["People/Anika"], "Zanzibarite")
    assert ledger.memory.dossier("Zanzibarite").mentions[0].text.startswith("Friend")
    ledger.erase(node)
    assert files_holding(folder, "zanzibar") == []


def test_ideas_go_home_or_wait(model, ledger, tmp_path):
    """Over three vaults, since the model's last digits, and so a close call, vary by processor."""
    placed = {}
    for name in ("personal-vault", "vault-tuning", "vault-held-out"):
        ledger.tree.import_(write(tmp_path / name, case(name)["notes"]))
        for it in case(name)["ideas"]:
            idea = ledger.tree.place(name, it["text"])
            ledger.tree.delete(idea.id)
            placed |= {it["text"]: idea.path[0] == it["home"]} if idea.node else {}
    assert len(placed) >= 48 and sum(placed.values()) >= 0.9 * len(placed), placed
    assert placed.get("Plant garlic before the frost", True)


def test_summaries_say_what_a_branch_holds_and_nothing_beside_the_point(ledger, vault, mode):
    ids = ids_by_path(ledger, "V")
    ledger.tree.note(ids["Reading"], "Ask Sam whether we need a read replica")
    ledger.tree.understand("V")
    said = {it.name: it.summary for it in ledger.tree.show("V", depth=1).nodes}
    assert said["Reading"].startswith("Covers Atomic Habits, Deep Work, Dune,")
    assert said["Reading"].endswith("Holds 13 pages and 1 note.")
    assert said["Daily"].startswith("Dated entries, from 2026-12-01 to 2026-12-14.")
    health = ledger.tree.understand("V", perspective="health").encoding
    pages = [it.removeprefix("Health/")[:-3] for it in PERSONAL["notes"] if "Health/" in it]
    assert sum(f"{it}: " in health for it in pages) == 3
    said = {it.name: it.summary for it in ledger.tree.show("V", perspective="health").nodes}
    assert said["Health"] and not any(said[it] for it in ("Money", "People", "Templates", "Work"))
    assert ledger.tree.understand("V", perspective="astronomy").encoding is None


def test_a_branch_is_browsed_a_level_at_a_time(ledger, vault):
    shown = ledger.tree.show(ids_by_path(ledger, "V")["Work/Agent evals"], depth=1)
    assert [it.name for it in shown.above] == ["V", "Work"]
    assert [it.kind for it in shown.nodes] == ["file", "heading", "heading", "heading"]


@pytest.mark.parametrize("kind", ["command", "harness"])
def test_programs_serve_trees_within_the_days_cap(configured, tmp_path, monkeypatch, kind):
    answer = '{"summary": "Recipes, travel and finance in life."}'
    printed = answer if kind == "command" else {"type": "result", "result": answer}
    program = tmp_path / "bin" / "claude"
    code = f"print({printed!r})" if kind == "command" else f"print(json.dumps({printed!r}))"
    write(
        program.parent,
        {"claude": f"#!{sys.executable}\nimport json, sys\nsys.stdin.read()\n{code}"},
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    table = f"command = ['{program}']" if kind == "command" else "harness = 'claude-code'"
    ledger = configured(f"[dream]\ncalls_a_day = 1\n[models.default]\n{table}\n")
    ids = plant(ledger)
    assert ledger.tree.dream("Life").calls == 1
    assert ledger.tree.show("Life").nodes[0].summary == "Recipes, travel and finance in life."
    ledger.tree.note(ids["Travel"], "Renew the visa.")
    assert ledger.tree.dream("Life", force=True).calls == 0


def test_with_no_model_one_shared_word_files_nothing(ledger, vault):
    assert ledger.tree.place("V", "Ask Sam whether we need a read replica").node is None
    assert ledger.tree.place("V", "Add a parmesan rind to the leek soup").path[0] == "Recipes"
