import pytest

from dreamledger.domain.table.narration.leaks import Secrets
from dreamledger.domain.table.narration.words import gist


@pytest.mark.parametrize(
    "fact, told",
    [
        ({"text": "The king is a mimic"}, "So the king\nis a mimic."),
        ({"text": "Beware... the king is a mimic"}, "The king is a mimic."),
        ({"text": "At 3 a.m. the abbot poisons the well"}, "The abbot poisoned the well."),
        ({"text": "Will can fly"}, "Will can fly!"),
        ({"text": "彼は吸血鬼だ。王は死んだ。"}, "実は王は死んだ"),
        ({"aliases": "Fr. Odo"}, "You meet Fr. Odo."),
        ({"aliases": "Wm. Black"}, "You meet Wm. Black."),
        ({"aliases": "J. Crow"}, "It is signed J. Crow."),
    ],
)
def test_a_secret_is_found_however_its_sentences_fall(fact, told):
    assert Secrets({1: fact}).leaks(told)


def test_a_secret_is_not_pieced_together_from_two_sentences():
    assert Secrets({1: {"aliases": "red woman"}}).leaks("The sky is red. Women sing.") == []


@pytest.mark.parametrize(
    "task, spelled",
    [
        ("Picking the lock again", "pic loc"),
        ("scale the walls quietly", "climb wal quietly"),
        ("persuade the sentry", "persuad sentry"),
    ],
)
def test_a_gist_is_spelled_as_when_recorded_checks_took_its_hash(task, spelled):
    assert gist(task) == spelled
