from datetime import timedelta

from dreamledger.domain.dream import commands
from dreamledger.domain.dream.events import ChangeMade, ChangeUndone, DreamFinished, DreamStarted
from dreamledger.domain.ledger.record import Draft
from support.decider import given, id_at
from support.ledgers import START

STARTED, FINISHED = DreamStarted("memory", START), DreamFinished(1, scanned=0)
CHANGED = ChangeMade(1, "archive", "stale", ())


def may_dream(subject="memory"):
    return lambda state, call: commands.require_rested(state, subject, call.now) or []


def may_force(state, call):
    return commands.check_force(commands.Dreaming(force=True), call.role) or []


def undo(id):
    return lambda state, call: [Draft(ChangeUndone(at)) for at, _ in commands.named(state, id)[1]]


def test_dreams_are_half_an_hour_apart():
    story = given(STARTED, FINISHED, timedelta(minutes=20))
    story.when(may_dream()).then_refused("too_soon", "Wait 10 more")
    story.given(timedelta(minutes=10)).when(may_dream()).then_nothing()


def test_each_subject_rests_by_itself():
    given(STARTED, FINISHED).when(may_dream("a tree")).then_nothing()


def test_an_unfinished_dream_does_not_count():
    given(STARTED).when(may_dream()).then_nothing()


def test_a_dream_by_a_clock_that_was_fast_does_not_count():
    given(DreamStarted("memory", START + timedelta(1)), FINISHED).when(may_dream()).then_nothing()


def test_only_the_owner_forces_a_dream():
    given().when(may_force).then_nothing()
    given().when(may_force, "agent").then_refused("forbidden")


def test_an_id_names_all_of_a_dreams_changes_or_one():
    dream = STARTED, CHANGED, CHANGED, FINISHED
    given(*dream).when(undo(id_at(1))).then(ChangeUndone(2), ChangeUndone(3))
    given(*dream).when(undo(id_at(3))).then(ChangeUndone(3))
    given(*dream).when(undo("1-0000000000")).then_refused("not_found")
