from datetime import timedelta

import pytest

from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.memory import privacy
from dreamledger.domain.memory.events import (
    IncognitoSet,
    MemoriesMerged,
    MemoryErased,
    MemoryObserved,
    MemoryRestored,
    SessionErased,
)
from support.decider import given
from support.ledgers import START

SAID = MemoryObserved("episodic", "user", None)
HOUR = timedelta(hours=1)


def incognito(mode, session=None):
    return lambda state, call: privacy.set_incognito(state, privacy.SetIncognito(mode, session))


def write_in(session):
    return lambda state, call: privacy.require_recording(state, session) or []


def erase(*positions, sessions=()):
    return lambda state, call: privacy.erase(state, positions, call.position, sessions)


def is_withheld(story, session, hours):
    return privacy.withheld(story.state, session, START + hours * HOUR, story.now)


def test_incognito_is_recorded_only_when_it_changes():
    given().when(incognito("off")).then_nothing()
    given().when(incognito("on", "quiet")).then(Draft(IncognitoSet(True), session="quiet"))
    given(incognito("on")).when(incognito("on")).then_nothing()


def test_one_session_is_incognito_and_the_others_are_not():
    story = given(incognito("on", "quiet"))
    story.when(write_in("quiet")).then_refused("incognito", "This session")
    story.when(write_in("loud")).then_nothing()


def test_a_session_cannot_leave_the_whole_ledgers_incognito():
    story = given(incognito("on"), incognito("off", "loud"))
    assert privacy.is_incognito(story.state, "loud")


@pytest.mark.parametrize("hours, withheld", [(0.5, False), (1.5, True), (2.5, False)])
def test_what_was_said_incognito_is_withheld_afterwards(hours, withheld):
    story = given(HOUR, incognito("on"), HOUR, incognito("off"), HOUR)
    assert is_withheld(story, "any", hours) == withheld


def test_an_erased_session_is_withheld_up_to_its_erasure():
    story = given(HOUR, erase(sessions=["talk"]), HOUR)
    assert is_withheld(story, "talk", 0.5)
    assert not is_withheld(story, "talk", 1.5) and not is_withheld(story, "other", 0.5)


def test_an_erasure_marks_its_memories_and_its_sessions():
    given(SAID, SAID).when(erase(2, 1, sessions=["talk"])).then(
        MemoryErased(1), MemoryErased(2), SessionErased()
    )


def test_what_was_merged_into_an_erased_memory_stands_alone_again():
    story = given(SAID, SAID, MemoriesMerged((2,), into=1))
    story.when(erase(1)).then(MemoryErased(1), MemoryRestored(2))


def test_a_duplicate_holds_the_same_words():
    story = given(SAID, SAID, SAID, MemoriesMerged((2,), into=1))
    assert set(privacy.same_words(story.state, 2)) == {1, 2}
