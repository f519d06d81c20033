import pytest

from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.memory import commands
from dreamledger.domain.memory.events import (
    MemoriesRecalled,
    MemoriesShown,
    MemoryErased,
    MemoryObserved,
    ProjectNamed,
    RuleProposed,
)
from dreamledger.domain.memory.policy import Policy
from support.decider import given, like

SAID = MemoryObserved("episodic", "user", None)
ANYONE = (None, None)


def observe(text="A fact", project=None, **arguments):
    command = commands.Observe(text, **arguments)
    return lambda state, call: [commands.observe(Policy(), command, call.role, project)]


def propose(text):
    command = commands.Propose(text)
    return lambda state, call: commands.propose(Policy(), command, call, None, call.position)


def recall(scores):
    return lambda state, call: commands.recall(state, "mill", scores, "keyword", ANYONE)


def show(*memories):
    return lambda state, call: commands.show(state, "brief", None, memories, ANYONE)


@pytest.mark.parametrize("role, source", [("owner", "user"), ("agent", "assistant")])
def test_the_role_says_whose_words_they_are(role, source):
    given().when(observe(), role).then(MemoryObserved("episodic", source, None))


def test_words_stay_out_of_the_event_and_follow_from_their_project():
    texts = {"text": "Two silver", "speaker": "Odo"}
    given(ProjectNamed()).when(observe("Two silver", 1, speaker="Odo", session="road")).then(
        Draft(MemoryObserved("episodic", "user", 1), texts, causes=(1,), session="road")
    )


def test_an_agent_cannot_speak_as_the_user():
    given().when(observe(source="user"), "agent").then_refused("forbidden")


@pytest.mark.parametrize("role, source", [("agent", None), ("owner", "tool")])
def test_only_the_users_words_make_a_directive(role, source):
    rule = observe(layer="directive", source=source)
    given().when(rule, role).then_refused("not_the_users_words")


def test_a_reference_is_short():
    given().when(observe("x" * 2000, layer="reference")).then(MemoryObserved)
    given().when(observe("x" * 2001, layer="reference")).then_refused("too_large", "2,001")


def test_a_proposed_rule_is_not_yet_a_directive():
    given().when(propose("Run lint"), "agent").then(
        MemoryObserved("consolidated", "assistant", None), RuleProposed(1, True)
    )


def test_a_recall_leaves_out_what_was_erased_during_the_search():
    story = given(SAID, SAID, MemoryErased(1))
    story.when(recall({1: 0.9, 2: 0.5})).then(MemoriesRecalled((2,), (0.5,), "keyword"))
    story.when(recall({1: 0.9})).then_nothing()


def test_giving_out_a_hidden_memory_is_hidden_too():
    given(SAID, Draft(SAID, audience="dm")).when(show(1, 2)).then(
        Draft(like(MemoriesShown, memories=(1, 2)), causes=(1, 2), audience="dm")
    )
