from datetime import timedelta

import pytest

from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.sagas.animus import HALF_LIFE, perturb
from dreamledger.domain.sagas.events import AnimusPerturbed
from support.decider import given, like
from support.ledgers import START


def saga(kind, success, ago=timedelta()):
    return lambda state, call: [
        Draft(perturb(state.animi.find("mole"), "MOLE", kind, success, call.now - ago))
    ]


def left_with(resistance, magnetism):
    return like(AnimusPerturbed, resistance=resistance, magnetism=magnetism)


FAILURE, SUCCESS = saga("run", False), saga("run", True)


def test_failure_raises_resistance_and_success_magnetism():
    given().when(FAILURE).then(left_with(0.35, 0))
    given(FAILURE).when(SUCCESS).then(left_with(0.35, 0.35))


@pytest.mark.parametrize("kind, resistance", [("instructional", 0), ("tactical", 0.1)])
def test_a_lesson_moves_less_than_a_run(kind, resistance):
    given().when(saga(kind, True)).then(left_with(resistance, 0.1))


def test_each_push_covers_a_share_of_the_way_to_one():
    given(FAILURE).when(FAILURE).then(left_with(0.5775, 0))
    given(*[FAILURE] * 50).when(FAILURE).then(left_with(pytest.approx(1, abs=1e-5), 0))


def test_it_relaxes_by_half_in_three_days():
    given(FAILURE, timedelta(days=3)).when(SUCCESS).then(left_with(0.175, 0.35))


def test_a_backdated_saga_has_partly_relaxed_and_does_not_turn_time_back():
    given(FAILURE).when(saga("run", True, ago=HALF_LIFE)).then(
        AnimusPerturbed("MOLE", 0.35, 0.175, since=START)
    )
