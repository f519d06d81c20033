from contextlib import ExitStack

import pytest

from support.ledgers import fails, files_holding, memory, texts
from support.model_server import ModelServer, Reply, answer


@pytest.fixture
def with_model(configured, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "Zanzibarqux")
    with ExitStack() as stack:

        def start(stage, *script, more=""):
            server = stack.enter_context(ModelServer(*script))
            table = f"url = '{server.url}'\nmodel = 'm'\napi_key_env = 'MODEL_KEY'\nretries = 0"
            return configured(f"{more}\n[models.{stage}]\n{table}"), server

        yield start


def statuses(ledger, *said):
    ids = [ledger.memory.observe(text).id for text in said]
    ledger.dream.run(force=True)
    return [memory(ledger, id).status for id in ids]


def test_a_model_finds_a_paraphrase_and_replay_never_asks_it(with_model, folder):
    ledger, server = with_model("judge", {"relation": "same"})
    pair = "The cache sits in front of the slow database", "The cache shields the slow database"
    assert statuses(ledger, *pair) == ["active", "merged"]
    assert ledger.dream.show(ledger.dream.journal().dreams[0].id).changes[-1].model == "m"
    asked = len(server.requests)
    assert ledger.rebuild() and ledger.replay() and len(server.requests) == asked
    ledger.close()
    assert files_holding(folder, "Zanzibarqux") == []


def test_a_veto_holds_against_a_model(with_model):
    ledger, server = with_model("judge", {"relation": "same"})
    assert (
        statuses(ledger, "Issue 412 is about login", "Issue 421 is about login") == ["active"] * 2
    )
    assert server.requests


def test_a_models_update_without_evidence_is_only_a_dispute(with_model):
    ledger, _ = with_model("judge", {"relation": "update"})
    assert statuses(ledger, "Staging uses Redis", "Production uses Redis") == ["disputed"] * 2


@pytest.mark.parametrize(
    "worded, kept", [("Logs are retained for 30 days", True), ("Logs are kept for 90 days", False)]
)
def test_a_model_words_a_merge_if_it_keeps_the_facts(with_model, worded, kept):
    ledger, _ = with_model("merge", {"text": worded})
    statuses(ledger, "Logs are kept for 30 days", "We keep logs for 30 days")
    [active] = ledger.memory.list(status="active").memories
    assert (active.text == worded, len(active.sources)) == (kept, 2)
    ledger.dream.undo(ledger.dream.journal().dreams[0].id)
    assert len(texts(ledger.memory.list(status="active"))) == 2


@pytest.mark.parametrize("reply", [Reply(status=500), "free text", answer({}, "length"), {"a": 1}])
def test_a_model_that_fails_changes_nothing(with_model, reply):
    ledger, _ = with_model("default", reply)
    for text in ("hello, how are things?", "The API listens on port 8080"):
        ledger.memory.observe(text)
    before = ledger.anchor()
    with fails("model_failed", "Nothing was changed"):
        ledger.dream.run()
    assert ledger.anchor() == before


def test_questions_are_budgeted_and_one_failure_is_survived(with_model):
    ledger, server = with_model("extract", "oops", {"lessons": []}, more="dream.model_calls = 3")
    ledger.append({"op": "memory.observe", "text": f"and number {n}?"} for n in range(200))
    assert len(ledger.dream.run().problems) == 2
    assert len(server.requests) == 3
