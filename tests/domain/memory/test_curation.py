import pytest

from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.memory import curation
from dreamledger.domain.memory.events import (
    MemoriesDisputed,
    MemoryArchived,
    MemoryErased,
    MemoryMoved,
    MemoryObserved,
    MemoryPinned,
    MemoryRestored,
    MemorySuperseded,
    RuleProposed,
)
from dreamledger.domain.memory.policy import Policy
from support.decider import given, id_at

POLICY = Policy()
FACT = MemoryObserved("semantic", "user", None)
RULE = MemoryObserved("directive", "user", None)


def of_the_first(decide, id=None):
    def decision(state, call):
        return decide(state, curation.target(state, POLICY, id or id_at(1), call.role), call)

    return decision


def move(layer):
    return of_the_first(
        lambda state, it, call: curation.move(state, POLICY, it, layer, None, "Old", call.role)
    )


correct = of_the_first(
    lambda state, it, call: curation.correct(
        state, POLICY, it, curation.CorrectMemory("", "New"), {}, call
    )
)
resolve = of_the_first(lambda state, it, call: curation.resolve(state, POLICY, it, call.role))
pin = of_the_first(lambda state, it, call: curation.pin(state, it, True))
unpin = of_the_first(lambda state, it, call: curation.pin(state, it, False))
archive = of_the_first(lambda state, it, call: curation.archive(it))
restore = of_the_first(lambda state, it, call: curation.restore(it))
reject = of_the_first(lambda state, it, call: curation.reject(it))


def test_a_correction_supersedes_and_does_not_follow_from_the_old_words():
    given(FACT).when(correct).then(Draft(FACT, {"text": "New"}, causes=()), MemorySuperseded(1, 2))


def test_a_correction_keeps_the_pin():
    given(FACT, pin).when(correct).then(FACT, MemorySuperseded(1, 3), MemoryPinned(3, True))


def test_an_agents_correction_is_not_the_users_words():
    given(FACT).when(correct, "agent").then(
        MemoryObserved("semantic", "assistant", None), MemorySuperseded
    )


@pytest.mark.parametrize("change", [correct, pin, move("episodic")])
def test_a_replaced_memory_points_to_its_successor(change):
    given(FACT, correct).when(change).then_refused("replaced", id_at(2))


@pytest.mark.parametrize("change", [pin, unpin, archive, restore, move("episodic")])
def test_doing_it_again_changes_nothing(change):
    given(FACT, change).when(change).then_nothing()


def test_pinning_brings_back_what_was_archived():
    given(FACT, archive).when(pin).then(MemoryRestored(1), MemoryPinned(1, True))


def test_a_pinned_memory_is_the_owners_and_is_not_archived():
    given(FACT, pin).when(archive, "agent").then_refused("forbidden")
    given(FACT, pin).when(archive).then_refused("pinned")
    given(FACT, pin, unpin).when(archive, "agent").then(MemoryArchived(1, "asked"))


def test_an_agent_cannot_make_a_rule():
    given(FACT).when(move("directive"), "agent").then_refused("forbidden")


@pytest.mark.parametrize("change", [move("episodic"), correct, archive])
def test_an_agent_cannot_unmake_a_rule(change):
    given(RULE).when(change, "agent").then_refused("forbidden")


def test_a_tools_output_never_becomes_a_rule():
    output = MemoryObserved("episodic", "tool", None)
    given(output).when(move("directive")).then_refused("not_the_users_words")


def test_moving_a_proposal_to_the_directives_approves_it():
    given(FACT, RuleProposed(1, True)).when(move("directive")).then(
        MemoryMoved(1, "directive", None), RuleProposed(1, False)
    )


def test_a_proposal_is_rejected_once():
    story = given(FACT, RuleProposed(1, True))
    story.when(reject).then(RuleProposed(1, False), MemoryArchived(1, "asked"))
    story.when(reject).then_refused("not_proposed")


def test_resolving_a_dispute_supersedes_the_rival():
    story = given(FACT, FACT, MemoriesDisputed(1, 2, True))
    story.when(resolve).then(MemorySuperseded(2, by=1))
    story.when(resolve).then_refused("not_disputed")


def test_what_was_erased_cannot_be_restored():
    given(FACT, MemoryErased(1)).when(restore).then_refused("erased")


def test_an_id_from_another_ledger_names_nothing():
    given(FACT).when(of_the_first(None, id="1-0000000000")).then_refused("not_found")
