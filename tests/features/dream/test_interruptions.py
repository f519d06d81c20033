"""Dreams beside other writers, and dreams that die."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from dreamledger.features.dream import runner
from dreamledger.features.dream.memory import MemoryDreamer
from support.ledgers import fails, open_ledger
from support.processes import COMMAND

FACT = "The API listens on port 8080"


def after_planning(monkeypatch, act):
    propose = MemoryDreamer.propose

    def planned(self, plan):
        propose(self, plan)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(act).result(timeout=60)

    monkeypatch.setattr(MemoryDreamer, "propose", planned)


def test_others_write_during_a_dream_but_do_not_dream(ledger, monkeypatch):
    ledger.memory.observe(FACT)

    def meanwhile():
        ledger.memory.observe(FACT)
        with fails("already_dreaming"):
            ledger.dream.run(force=True)

    with monkeypatch.context() as patch:
        after_planning(patch, meanwhile)
        assert [it.kind for it in ledger.dream.run().changes] == ["promote"]
    assert "merge" in [it.kind for it in ledger.dream.run(force=True).changes]


def test_a_plan_is_refused_where_the_ledger_has_moved_on(ledger, monkeypatch):
    turn = "Great, thanks! Never commit directly to main. What is next?"
    gone, _ = (ledger.memory.observe(turn).id for _ in "12")
    after_planning(monkeypatch, lambda: ledger.erase(gone))
    [change] = ledger.dream.run().changes
    assert change.kind == "learn" and change.subjects[0].id != gone


def test_a_killed_dream_leaves_whole_changes_and_the_next_finishes_the_work(
    ledger, folder, tmp_path
):
    said = [f"Thanks a lot! The svc{n} API listens on port {n}. What next?" for n in range(900)] * 2
    observations = [{"op": "memory.observe", "text": text} for text in said]
    ledger.append(observations)
    command = [*COMMAND, "--ledger", folder, "dream", "--time", "2026-03-02"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while ledger.anchor().length < len(said) + runner._EVENTS_AT_ONCE:
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    assert not ledger.dream.journal().dreams[0].finished
    assert ledger.verify().ok
    ledger.dream.run()

    def outcome(it):
        return sorted(
            json.dumps([m.text, m.status, m.layer, len(m.sources)])
            for m in it.memory.list().memories
        )

    with open_ledger(tmp_path / "undisturbed") as other:
        other.append(observations)
        other.dream.run()
        assert outcome(ledger) == outcome(other)
