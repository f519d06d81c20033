import json
import shutil
import subprocess
from datetime import UTC, datetime
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.domain.language.inflections import languages_of
from dreamledger.projections.memory.dates import period_in
from support.ledgers import ROOT, fails, length, texts

CORPUS = json.loads((ROOT / "tests" / "cases" / "recall.json").read_text("utf-8"))


def observe_all(ledger, *said, **shared):
    ledger.append({"op": "memory.observe", "text": text, **shared} for text in said)


def test_the_corpus_is_answered(ledger, mode):
    observe_all(ledger, *CORPUS["notes"])
    for number, chat in enumerate(CORPUS["chats"]):
        for source, speaker, text in chat["turns"]:
            said = {"source": source, "speaker": speaker, "time": chat["time"]}
            ledger.memory.observe(text, session=f"chat-{number}", **said)
    ranks = {}
    for query, answer in CORPUS["by_words"] + CORPUS["by_meaning"] * (mode == "hybrid"):
        found = ledger.memory.recall(query, peek=True)
        assert found.mode == mode
        ranks[query] = next((n for n, text in enumerate(texts(found), 1) if answer in text), 99)
    assert max(ranks.values()) <= 3, ranks
    assert sum(rank == 1 for rank in ranks.values()) >= 0.8 * len(ranks), ranks


def test_any_query_is_plain_words(ledger, mode):
    wanted = {
        "foo-bar": "The foo-bar service is retired",
        "bar.py": "The parser lives in bar.py",
        "C++": "The engine is written in C++",
        "C": "The driver is written in C",
        "rm -rf": "Never run rm -rf in the home folder",
        "don't": "We don't deploy at night",
        "NOT": "NOT is an operator",
        "东京": "生产数据库部署在东京",
        "cafe": "Meet at the Café Olé",
    }
    observe_all(ledger, *wanted.values(), "A bar serves foo", "Don has a T shirt", "北京的天气很好")
    for query, text in wanted.items():
        assert texts(ledger.memory.recall(query, peek=True))[0] == text
    for query in ('"', "", "*", "( ^"):
        assert ledger.memory.recall(query).hits == []


@given(st.text() | st.text('"*()-:^ ANDORNEAR+#12/may'))
def test_no_query_fails(ledger, query):
    ledger.memory.observe("and or near 12 May", key="once")
    assert len(ledger.memory.recall(query, peek=True).hits) <= 1


@pytest.mark.parametrize(
    "when, day",
    [
        ("on 3 February 2026", "2026-02-03"),
        ("on Feb 3rd", "2026-02-03"),
        ("2026-02-03", "2026-02-03"),
        ("in May", "2025-05-20"),
        ("in 2024", "2024-09-09"),
        ("yesterday", "2026-02-28"),
        ("two weeks ago", "2026-02-15"),
    ],
)
def test_a_date_in_the_query_finds_that_day(ledger, when, day):
    for each in ("2024-09-09", "2025-05-20", "2026-02-03", "2026-02-15", "2026-02-28"):
        ledger.memory.observe("We painted the fence", time=f"{each}T12:00")
    for query in (f"what did we paint {when}?", f"what happened {when}?"):
        assert str(ledger.memory.recall(query, peek=True).hits[0].time.date()) == day


@pytest.mark.parametrize(
    "today, when, first, days",
    [
        ("09-06", "last weekend", "2026-08-29", 2),  # Asked on a Sunday.
        ("09-05", "last weekend", "2026-08-29", 2),
        ("09-07", "last weekend", "2026-09-05", 2),
        ("09-06", "this weekend", "2026-09-05", 2),
        ("09-08", "over the weekend", "2026-09-05", 2),
        ("09-08", "the weekend before last", "2026-08-29", 2),
        ("09-08", "three weekends ago", "2026-08-22", 2),
        ("09-06", "the day before yesterday", "2026-09-04", 1),
        ("09-06", "last night", "2026-09-05", 1),
        ("09-06", "this morning", "2026-09-06", 1),
        ("09-06", "a couple of days ago", "2026-09-04", 1),
        ("09-06", "in the last 3 days", "2026-09-03", 4),
        ("09-06", "the week before last", "2026-08-17", 7),
        ("03-31", "last month", "2026-02-01", 28),
        ("03-31", "last year", "2025-01-01", 365),
    ],
)
def test_days_that_are_named_by_today(today, when, first, days):
    period = period_in(f"what broke {when}?", datetime.fromisoformat(f"2026-{today}T15:00Z"), UTC)
    assert period.start == datetime.fromisoformat(f"{first}T00:00Z").timestamp()
    assert period.end - period.start == days * 86_400


def test_an_inflected_word_is_found_and_reminded_of(ledger):
    asked = {
        "Резервную копию храним на втором диске.": "Где лежит резервная копия?",
        "Die Schlüssel der alten Häuser liegen im Keller.": "altes Haus",
        "Guardamos las contraseñas antiguas en la bóveda.": "¿Dónde guardo una contraseña?",
        "Les chevaux blancs sont dans le pré.": "cheval blanche",
        "Varmuuskopiot säilytetään toisella levyllä.": "varmuuskopio levyltä",
        "Τα κλειδιά των σπιτιών είναι στο υπόγειο.": "κλειδί σπιτιού",
    }
    observe_all(ledger, *asked, *CORPUS["notes"])
    for text, query in asked.items():
        assert texts(ledger.memory.recall(query, peek=True))[0] == text
        assert text in ledger.memory.remind(query + "?", peek=True).text


def test_english_is_stemmed_as_english_alone():
    assert not any(map(languages_of, [*CORPUS["notes"], "Meet at the Café Olé", "Flights to LA"]))


def test_an_unrelated_query_finds_nothing(ledger, mode):
    observe_all(ledger, *CORPUS["notes"][:6])
    assert ledger.memory.recall("recipe for rhubarb crumble").hits == []


def test_the_end_of_a_long_message_is_found_once(ledger, mode):
    filler = "The build printed another line about compiling modules. " * 200
    long = ledger.memory.observe(f"{filler}\n\nIn the end, the culprit was an expired certificate.")
    query = "expired certificate" if mode == "keyword" else "SSL cert out of date"
    [hit] = ledger.memory.recall(query).hits
    assert (hit.id, hit.sources) == (long.id, [long.id])
    assert "culprit" in hit.passage and len(hit.passage) < 1000
    assert len(ledger.memory.recall("compiling modules").hits) == 1


def test_fresh_comes_before_stale_but_stale_is_still_found(ledger, mode):
    ledger.memory.observe("The cache holds 20 GB", time="2026-02-27", session="b")
    ledger.memory.observe("The cache holds 10 GB", time="2024-01-01", session="a")
    ledger.memory.observe("The lighthouse key is under the mat", time="2001-01-01")
    assert texts(ledger.memory.recall("how much does the cache hold"))[0].endswith("20 GB")
    assert "mat" in texts(ledger.memory.recall("lighthouse key"))[0]


def test_a_deeper_layer_wins_a_tie(ledger):
    for layer in ("directive", "semantic", "consolidated", "episodic"):
        ledger.memory.observe("Indent with tabs", layer=layer)
    layers = [hit.layer for hit in ledger.memory.recall("tabs").hits]
    assert layers == ["directive", "semantic", "consolidated", "episodic"]
    assert [hit.layer for hit in ledger.memory.recall("tabs", layer="semantic").hits] == [
        "semantic"
    ]


def test_a_recall_is_recorded_and_strengthens_unless_it_peeks(ledger, clock):
    id = ledger.memory.observe("The well is dry").id

    def stability():
        return ledger.memory.recall("well", peek=True, explain=True).hits[0].factors["stability"]

    assert (stability(), length(ledger)) == (1, 2)
    ledger.memory.recall("well", session="s")
    once = stability()
    clock.advance(days=2)
    ledger.memory.recall("well")
    assert stability() > once > 1
    event = ledger.log(type="memory.recalled").events[0]
    assert (event.data["memories"], event.text, event.session) == ([2], {"query": "well"}, "s")
    assert ledger.why(id).now["stability"] == 6


def test_a_keyed_recall_repeats_its_first_answer(ledger):
    ledger.memory.observe("The well is dry")
    first = ledger.memory.recall("well", key="k")
    ledger.memory.observe("The well, the well!")
    assert ledger.memory.recall("well", key="k") == first


def test_the_factors_multiply_to_the_score(story, mode, cli):
    for hit in story.memory.recall("what did Odo say of the mill toll", explain=True).hits:
        factors = list(hit.factors.values())
        assert sum(factors[:4]) * prod(factors[4:]) == pytest.approx(hit.score, abs=0.002)
    assert "× decay" in cli("recall", "mill", "--explain").out


def test_the_past_knows_nothing_of_later_turns(ledger, mode):
    ledger.memory.observe("Good morning", session="s")
    old = ledger.memory.observe("The gate code is blue", session="s")
    ledger.memory.correct(old.id, "The gate code is red")
    ledger.memory.observe("A zeppelin landed", session="s")
    assert texts(ledger.memory.recall("gate code"))[0].endswith("red")
    assert texts(ledger.memory.recall("gate code", at=3))[0].endswith("blue")
    assert ledger.memory.recall("zeppelin", at=3).hits == []


def test_a_project_sees_its_own_and_the_global(ledger, mode):
    observe_all(ledger, *(f"port {n} is taken" for n in range(150)), project="crowded")
    moved = ledger.memory.observe("the port is 1", project="a")
    ledger.memory.observe("a port is a harbour")
    assert len(ledger.memory.recall("port taken", project="a").hits) == 2
    before = length(ledger)
    ledger.memory.move(moved.id, project="b")
    assert len(ledger.memory.recall("port", project="a").hits) == 1
    assert len(ledger.memory.recall("port", project="b").hits) == 2
    assert len(ledger.memory.recall("port", project="a", at=before).hits) == 2
    assert texts(ledger.memory.recall("port", project="new")) == ["a port is a harbour"]
    assert len(ledger.memory.recall("port", limit=500).hits) == 152


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_repository_is_one_project_wherever_you_stand(ledger, tmp_path):
    one, twin = tmp_path / "one" / "app", tmp_path / "two" / "app"
    for repository in (one, twin):
        (repository / "src").mkdir(parents=True)
        subprocess.run(["git", "init", "-q", repository], check=True)
    git = ["git", "-C", one, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    subprocess.run([*git, "worktree", "add", "-q", tmp_path / "branch"], check=True)
    ledger.memory.observe("Uses tabs", project=str(one / "src"))
    for place, seen in ((one, 1), (tmp_path / "branch", 1), (twin, 0)):
        assert len(ledger.memory.list(project=str(place)).memories) == seen


def test_rank_fusion_can_be_chosen(configured, model):
    ledger = configured("[memory]\nfusion = 'rrf'")
    observe_all(ledger, *CORPUS["notes"])
    best = ledger.memory.recall("who owns billing", explain=True).hits[0]
    assert "Priya" in best.text
    assert best.factors["keywords"] == best.factors["meaning"]


def test_a_layers_policy_is_set_in_the_config(configured):
    settings = """
        [memory.layers.semantic]
        read = []
        write = []
        [memory.layers.episodic]
        half_life_days = 1
    """
    owner, agent = configured(settings), configured(settings, "agent")
    owner.memory.observe("The salary band", layer="semantic")
    owner.memory.observe("The brass band", time="2026-02-28T12:00Z")
    [hit] = agent.memory.recall("band", explain=True).hits
    assert (hit.layer, hit.factors["decay"]) == ("episodic", 0.95)
    assert "salary" not in repr(
        (agent.memory.list(), agent.memory.brief(), agent.memory.dossier("band"))
    )
    with fails("forbidden"):
        agent.memory.observe("More", layer="semantic")
    with fails("too_large", "where it is"):
        owner.memory.observe("x" * 3000, layer="reference")


@pytest.mark.parametrize(
    "settings, saying",
    [
        ("[memory.layers.directive]\nhalf_life_days = 5", "never decay"),
        ("[memory.layers.episodic]\nhalflife_days = 5", "'half_life_days'"),
        ("[memory.layers.episodik]", "episodik"),
        ("[memory.embedding]\nmodle = 'x'", "'model'"),
        ("[[dream.mirrors]]\nkind = 'block'\npaht = 'CLAUDE.md'", "'path'"),
        pytest.param("#" * 2**21, "over 1,048,576 bytes", id="too large"),
    ],
)
def test_a_bad_policy_is_named(configured, settings, saying):
    with fails("bad_config", saying):
        configured(settings)
