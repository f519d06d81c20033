import pytest

from support.ledgers import fails, open_ledger
from support.model_server import ModelServer, Reply

LOG = ["dig east", "blocked by granite at (5, 4)"]
STORY = {"text": "The mole's claws met cold granite.", "steps": [2]}
ADVICE = {"text": "Skirt the granite at (5, 4).", "steps": [2]}
GOOD = {"story": [STORY], "advice": [ADVICE]}


def settings(server):
    return f'[models.default]\nurl = "{server.url}"\nmodel = "small"\nretries = 0'


def test_a_model_writes_the_prose_once(configured):
    with ModelServer(GOOD) as server:
        ledger = configured(settings(server))
        saga = ledger.saga.generate("MOLE", False, log=LOG, critiques=["Slow."], key="once")
        assert ledger.saga.generate("MOLE", False, log=LOG, critiques=["Slow."], key="once") == saga
    assert len(server.requests) == 1
    assert saga.commands[1:4] == [
        f"PERTURBO '{STORY['text']}'",
        f"SUGGERO '{ADVICE['text']}'",
        "SUGGERO 'Slow.'",
    ]
    assert (saga.by, ledger.show(saga.cites[1][0]).text["text"]) == ("model", LOG[1])
    assert "local_mind" in ledger.progress.export().unlocked


@pytest.mark.parametrize(
    "answer, reason",
    [
        (Reply(status=500), "500"),
        ("CREO 'MOLE'", "other than JSON"),
        (GOOD | {"story": []}, "too few"),
        (GOOD | {"advice": []}, "no advice"),
        (GOOD | {"story": [STORY | {"steps": [9]}]}, "not in the log"),
        (GOOD | {"story": [STORY | {"text": "A dragon came."}]}, "no word in common"),
        (GOOD | {"story": [STORY | {"text": "It met granite 77 times."}]}, "a number"),
        (GOOD | {"story": [{"text": "It bored east.", "steps": [1]}]}, "last error"),
        (GOOD | {"advice": [ADVICE | {"text": LOG[1]}]}, "only repeats"),
    ],
)
def test_a_bad_answer_falls_back_to_the_rules(ledger, configured, answer, reason):
    plain = ledger.saga.generate("MOLE", False, log=LOG)
    with ModelServer(answer) as server:
        saga = configured(settings(server)).saga.generate("MOLE", False, log=LOG)
    assert (saga.commands, saga.by) == (plain.commands, "rules")
    assert reason in saga.fallback


def test_what_is_erased_while_the_model_writes_stays_erased(configured, folder):
    def erase_then_answer(_):
        with open_ledger(folder) as other:  # It could not, were the lock held.
            other.erase(ids[1])
        return GOOD

    with ModelServer(erase_then_answer) as server:
        ledger = configured(settings(server))
        ids = [ledger.memory.observe(text, session="dig").id for text in LOG]
        saga = ledger.saga.generate("MOLE", False, session="dig")
    assert "granite" not in str(saga.commands)


def test_a_guide_model_critiques_but_is_told_nothing_while_incognito(configured):
    with ModelServer(ADVICE, "nonsense") as server:
        ledger = configured(settings(server))
        said = ledger.saga.critique(log=LOG)
        assert (said.critique, said.by) == (ADVICE["text"], "model")
        assert "other than JSON" in ledger.saga.critique(log=LOG[:1]).fallback
        ledger.memory.incognito("on")
        with fails("incognito"):
            ledger.saga.critique(log=LOG)
    assert len(server.requests) == 2
