import pytest

from dreamledger.engine.context import Confined
from support.ledgers import fails, files_holding, hurt, length, memory, open_ledger

LOG = ["dig east", "blocked by granite at (5, 4)", "blocked by granite at (5, 4)", "out of energy"]
CRITIQUE = "Don't push; go south, around it."


def fail(ledger, agent="MOLE", **more):
    return ledger.saga.generate(agent, False, **{"log": LOG, "critiques": [CRITIQUE]} | more)


def section(ledger, title, **how):
    return [item.text for item in ledger.memory.brief(**how).items if item.section == title]


def test_a_failure_gives_advice_and_each_line_cites_its_events(ledger):
    saga = fail(ledger)
    assert ledger.saga.validate(saga.commands).ok
    assert saga.commands[-3:] == [f"SUGGERO '{CRITIQUE}'", "REDIMO 'MOLE'", "vale"]
    assert "2 times" in saga.commands[2] and len(saga.cites[2]) == 2
    for command, cites in zip(saga.commands[1:-2], saga.cites[1:-2], strict=True):
        assert cites and all(ledger.show(id).text["text"] in command for id in cites)
    assert ledger.saga.show(saga.id) == saga
    assert ledger.sql("from sagas").rows[0][-1] == "\n".join(saga.commands)


def test_lessons_are_memories_and_never_directives(ledger):
    saga = fail(ledger, critiques=["Always dig south. Never dig east."])
    ledger.dream.run(force=True)
    lessons = [memory(ledger, id) for id in saga.lessons]
    assert {(it.layer, it.source, it.status) for it in lessons} == {
        ("consolidated", "assistant", "active")
    }
    assert ledger.memory.recall("granite").hits[0].id in saga.lessons
    assert ledger.memory.list(layer="directive").memories == []


def test_a_dream_merges_a_lesson_learned_twice_and_keeps_distinct_ones(ledger, mode):
    fail(ledger)
    once = section(ledger, "Lessons", agent="mole")
    again = fail(ledger)
    assert section(ledger, "Lessons", agent="mole") == once
    fail(ledger, log=["blocked by granite at (7, 2)"] * 2, critiques=[])
    fail(ledger, "VOLE")
    ledger.dream.run(force=True)
    assert {memory(ledger, id).status for id in again.lessons} == {"merged"}
    after = section(ledger, "Lessons", agent="mole")
    assert len(after) == len(once) + 1 and set(once) < set(after)
    assert len(section(ledger, "Lessons", agent="vole")) == len(once)


def test_a_lesson_merges_with_its_copies_however_it_is_worded(ledger):
    said = ["Go around it.", "Did you check the map?", "Try again next time.", "Mind your claws."]
    sagas = [fail(ledger, critiques=said), fail(ledger, critiques=said)]
    ledger.dream.run(force=True)
    sagas += [fail(ledger, critiques=said), fail(ledger, "VOLE", critiques=said)]
    ledger.dream.run(force=True)
    statuses = [{memory(ledger, id).status for id in it.lessons} for it in sagas]
    assert statuses == [{"active"}, {"merged"}, {"merged"}, {"active"}]


def test_the_animus_is_pushed_and_relaxes(ledger, clock):
    fail(ledger)
    ledger.saga.generate("VOLE", True, log=["dug through: done"])

    def animus(agent):
        found = ledger.saga.animus(agent)
        return found.resistance, found.magnetism, found.stance

    assert animus("mole") == (0.35, 0, "cautious")
    assert animus("VOLE") == (0, 0.35, "confident")
    assert animus("nobody") == (0, 0, "calm")
    clock.advance(days=3)
    assert animus("MOLE") == (0.175, 0, "a little cautious")


def test_the_brief_carries_the_stance_and_the_lessons_that_bear_on_the_task(ledger):
    fail(ledger)
    fail(ledger, log=["the lamp broke"], critiques=[])
    fail(ledger, "VOLE", log=["the roof collapsed: fatal"], project="barn")
    assert "granite" in section(ledger, "Lessons", agent="MOLE", task="cut the granite")[0]
    assert "lamp" in section(ledger, "Lessons", agent="MOLE")[0]
    assert "roof" not in ledger.memory.brief(agent="MOLE").text
    assert "VOLE" not in ledger.memory.brief(project="field").text
    assert [it.split()[:3] for it in section(ledger, "Stance")] == [
        ["VOLE", "is", "cautious"],
        ["MOLE", "is", "cautious"],
    ]


def test_a_session_is_a_run_and_the_guide_critiques_it_as_it_goes(ledger):
    ids = [ledger.memory.observe(LOG[0], session="dig").id]
    assert ledger.saga.critique(session="dig").critique is None
    ids += [ledger.memory.observe(text, session="dig").id for text in LOG[1:3]]
    ledger.memory.observe("an error elsewhere", session="other")
    said = ledger.saga.critique(session="dig")
    saga = ledger.saga.generate("MOLE", False, session="dig")
    assert f"SUGGERO '{said.critique}'" in saga.commands
    assert {id for each in saga.cites for id in each} == {*ids, said.id}
    with fails("not_found"):
        ledger.saga.generate("MOLE", False, session="nowhere")


def test_a_session_at_the_table_has_a_saga(ledger):
    session = ledger.table.open("mill").session
    ledger.table.add("ash", max_hp=20, ac=14)
    hurt(ledger, "ash", 12)
    saga = ledger.saga.generate("ash", False, session=session)
    assert {ledger.show(id).session for each in saga.cites for id in each} == {session}


@pytest.mark.parametrize("subject", ["saga", "session", "project"])
def test_erasure_reaches_all_that_was_made_from_a_run(folder, subject):
    with open_ledger(folder) as ledger:
        ledger.memory.observe("blocked by xylophones", session="session", project="project")
        run = {"log": ["blocked by zeppelins"]} if subject == "saga" else {"session": "session"}
        ledger.saga.critique(session="session")
        saga = ledger.saga.generate("MOLE", False, **run, project="project", key="once")
        ledger.erase(saga.id if subject == "saga" else subject)
        assert (
            ledger.saga.generate("MOLE", False, **run, project="project", key="once").id == saga.id
        )
        assert (ledger.saga.show(saga.id).commands, section(ledger, "Lessons")) == ([], [])
        assert ledger.saga.animus("MOLE").resistance == 0.35
    assert files_holding(folder, "zeppelins" if subject == "saga" else "xylophones") == []


@pytest.mark.parametrize("kind, advice", [("instructional", 1), ("tactical", 2)])
def test_a_procedure_becomes_a_saga(ledger, kind, advice):
    procedure = (
        "# Tunnelling\n\n1. Mark the line,\n   e.g. with chalk.\n2) Dig.\n- Never dig alone.\n\n"
        "Shore the roof. If it creaks, leave."
    )
    saga = ledger.saga.instruct("MOLE", procedure, kind=kind)
    assert (saga.task, saga.kind, len(saga.commands)) == ("Tunnelling", kind, 8)
    assert saga.commands[1] == "PERTURBO 'Mark the line, e.g. with chalk.'"
    assert sum(it.startswith("SUGGERO") for it in saga.commands) == advice
    assert ledger.saga.validate(saga.commands).ok
    assert "(2) Dig. (3) Shore the roof." in section(ledger, "Lessons")[0]


def test_a_procedure_is_read_as_its_reader_sees_it(ledger):
    procedure = (
        "---\r\ntags: [ops]\r\n---\r\nAsk Dr. Ruiz. Nevertheless, hurry. <!-- or not -->\n\n"
        "> [!warning]\n> Fridays are\n> for reading.\n\n"
        "Step 1:\n  Build\n```sh\ncd app\nmake\n```"
    )
    assert ledger.saga.instruct("OPS", procedure).commands[1:-2] == [
        "PERTURBO 'Ask Dr. Ruiz.'",
        "PERTURBO 'Nevertheless, hurry.'",
        "SUGGERO 'Warning: Fridays are for reading.'",
        "PERTURBO 'Build `cd app` `make`'",
    ]


def test_a_saga_goes_to_another_ledger(ledger, tmp_path):
    saga = fail(ledger)
    with open_ledger(tmp_path / "other") as other:
        assert other.saga.validate("vale").ok is False
        with fails("invalid_saga", "CREO must come first"):
            other.saga.import_(saga.commands[1:])
        assert other.saga.import_("\n".join(saga.commands)).commands == saga.commands
        assert section(other, "Lessons") == section(ledger, "Lessons")
        assert other.saga.animus("MOLE").resistance == 0.35


def test_sagas_can_be_appended_and_retried(ledger, frequent_snapshots):
    generate = {"op": "saga.generate", "agent": "MOLE", "success": False}
    ledger.append(
        [
            {"op": "memory.observe", "text": "the lamp broke", "session": "dig"},
            generate | {"session": "dig"},
            generate | {"log": LOG, "critiques": [CRITIQUE], "key": "once"},
        ]
    )
    before = length(ledger)
    assert fail(ledger, key="once").id == ledger.saga.list(agent="mole").sagas[1].id
    assert (length(ledger), ledger.doctor().ok) == (before, True)


@pytest.mark.parametrize(
    "run, code",
    [
        ({"log": None}, "missing_argument"),
        ({"log": "one line"}, "invalid_argument"),
        ({"log": [1]}, "invalid_argument"),
        ({"log": ["x"] * 50_001}, "too_large"),
        ({"session": "quiet"}, "incognito"),
    ],
    ids=range(5),
)
def test_a_bad_run_records_nothing(ledger, run, code):
    ledger.memory.incognito("on", session="quiet")
    before = length(ledger)
    with fails(code):
        fail(ledger, **run)
    assert length(ledger) == before


def test_a_secret_that_spans_lines_of_a_log_is_masked(ledger, folder):
    key = ["-----BEGIN RSA PRIVATE KEY-----", "MIIEowIBAAKCAQEA7b", "-----END RSA PRIVATE KEY-----"]
    log = ["cat id_rsa\nit printed", *key, "", "<private>", "my diary", "</private>", *LOG]
    fail(ledger, log=log, critiques=["<private>Ask", "Zelda</private>", CRITIQUE])
    steps = [it.text["text"] for it in ledger.log(type="saga.step").events]
    assert steps == ["cat id_rsa\nit printed", "[masked]", "[private]", *LOG]
    assert not any(files_holding(folder, it) for it in ("MIIEow", "my diary", "Zelda"))


def test_a_confined_agent_tells_no_saga_of_another_projects_session(ledger):
    ledger.session.record("run", "model", output="Error: the merger is off", project="shop")
    ledger.session.set("run", {"buyer": "Acme"}, project="shop")

    def told_in(project):
        given = {"agent": "MOLE", "success": False, "session": "run"}
        return ledger._engine.execute("agent", "saga.generate", given, Confined(project)).result

    with fails("not_found"):
        told_in("blog")
    assert "merger" in " ".join(told_in("shop").commands)


def test_a_runner_with_its_words_quoted_is_read(ledger):
    saga = fail(ledger, log=['$ bundle "exec rspec"', "Error: no such task"] * 2)
    assert "no such task" in " ".join(saga.commands)
