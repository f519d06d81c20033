from datetime import timedelta

import pytest

from dreamledger.domain.memory.strength import retention, reviewed
from support.ledgers import START


def test_intervals_follow_sm2():
    strength, now, intervals = None, START, []
    for _ in range(4):
        strength = reviewed(strength, now, rank=1)
        intervals.append(strength.stability)
        now += timedelta(strength.stability)
    assert intervals == [1, 6, 15, 37.5]


def test_cramming_adds_nothing():
    first = reviewed(None, START, 0)
    assert reviewed(first, START + timedelta(hours=5), 0) == first


def test_a_low_rank_makes_it_harder():
    first, later = reviewed(None, START, 0), START + timedelta(2)
    assert [reviewed(first, later, rank).ease for rank in (0, 1, 5)] == [2.6, 2.5, 2.36]


def test_retention_falls_to_one_over_e_at_the_interval():
    assert retention(reviewed(None, START, 0), START + timedelta(1)) == pytest.approx(0.3679, 1e-3)
