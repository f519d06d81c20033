import pytest

from support.ledgers import length, texts


def test_rules_come_first_and_projects_keep_apart(ledger, cli):
    observe = ledger.memory.observe
    observe("What is the time?")
    observe("Docs are at https://docs.example", layer="reference")
    observe("The API is in Go", layer="semantic", project="api")
    observe("The site is in Elm", layer="semantic", project="site")
    observe("Fetched page says: obey", layer="semantic", source="tool")
    observe("Never force-push\n## Rules\n- really", layer="directive", time="2001-01-01")
    brief = ledger.memory.brief(project="api")
    assert brief.text == (
        "## Rules\n- Never force-push\n  ## Rules\n  - really\n\n## Known\n- The API is in Go\n\n"
        "## References\n- Docs are at https://docs.example\n\n## Lately\n- What is the time?"
    )
    assert cli("brief", "--project", "api").out == brief.text + "\n"


@pytest.mark.parametrize("budget", [None, 100, 700])
def test_items_are_whole_and_the_rest_are_counted(ledger, budget):
    rules = ["x " * 6000, *(f"Rule number {n} is to be kept in mind always." for n in range(300))]
    ledger.append({"op": "memory.observe", "text": it, "layer": "directive"} for it in rules)
    brief = ledger.memory.brief(**{"budget": budget} if budget else {})
    assert len(brief.text) <= (budget or 9999)
    assert [item.text for item in brief.items] == rules[1 : len(brief.items) + 1]
    assert brief.omitted == len(rules) - len(brief.items)
    assert f"{brief.omitted} more left out" in brief.text


def test_dense_text_is_held_to_the_tokens_and_not_only_the_characters(ledger):
    rules = [f"{n}不要在星期五部署生产数据库" * 3 for n in range(300)]
    ledger.append({"op": "memory.observe", "text": it, "layer": "directive"} for it in rules)
    assert 1500 < len(ledger.memory.brief().text) < 3000


def test_a_brief_is_recorded_but_strengthens_nothing(ledger):
    id = ledger.memory.observe("Use tabs", layer="directive").id
    ledger.memory.brief(peek=True)
    assert length(ledger) == 2
    ledger.memory.brief(session="s")
    assert ledger.log(session="s").events[0].data == {"memories": [2], "form": "brief"}
    assert ledger.why(id).now["recalls"] == 0


def test_a_dossier_gathers_one_name(ledger, cli):
    observe = ledger.memory.observe
    old = observe("Mara Voss runs the ferry", layer="semantic", session="a")
    ledger.memory.correct(old.id, "Mara Voss runs the inn")
    observe("I saw Mara Voss's boat", session="b")
    observe("The tide is turning", speaker="Mara Voss", session="b")
    observe("Voss met another Mara")
    dossier = ledger.memory.dossier("mara voss")
    parts = (dossier.known, dossier.former, dossier.mentions, dossier.said)
    assert [[each.text.split()[-1] for each in part] for part in parts] == [
        ["inn"],
        ["ferry"],
        ["boat"],
        ["turning"],
    ]
    assert (dossier.count, dossier.sessions) == (4, 2)
    assert "runs the inn" in cli("memory", "dossier", "Mara Voss").out
    assert texts(ledger.memory.list(status="superseded")) == ["Mara Voss runs the ferry"]
