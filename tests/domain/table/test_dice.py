import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger import DreamledgerError
from dreamledger.domain.table import limits
from dreamledger.domain.table.dice import expressions, fair
from dreamledger.projections.table.fairness import _tail
from support.ledgers import fails


@pytest.mark.parametrize(
    "text, faces, total, written",
    [
        ("1D20 + 5", [7], 12, "1d20+5"),
        ("d20−1", [7], 6, "1d20-1"),
        ("d%", [100], 100, "1d100"),
        ("1d20 + -1", [7], 6, "1d20-1"),
        ("-1d4+10", [3], 7, "-1d4+10"),
        ("4d6kh3", [1, 5, 3, 6], 14, "4d6kh3"),
        ("4d6dl1", [1, 5, 3, 6], 14, "4d6dl1"),
        ("4d6dh", [1, 5, 3, 6], 9, "4d6dh1"),
        ("2d20kl1", [18, 4], 4, "2d20kl1"),
        ("1d20+5 adv", [4, 18], 23, "2d20kh1+5"),
        ("d20dis+1", [4, 18], 5, "2d20kl1+1"),
        ("d20 with advantage disadvantage", [4], 4, "1d20"),
        ("2d6ro<3", [1, 2, 5], 7, "2d6ro<3"),
        ("1d6rr1", [1, 1, 4], 4, "1d6rr1"),
        ("2d6!", [6, 6, 2, 3], 17, "2d6!"),
        ("1d10!>=9", [9, 1], 10, "1d10!>=9"),
        ("2d6mi3", [1, 5], 8, "2d6mi3"),
    ],
)
def test_notation(text, faces, total, written):
    terms = expressions.parse(text)
    assert (expressions.from_faces(terms, faces).total, expressions.written(terms)) == (
        total,
        written,
    )
    assert expressions.parse(written) == terms


@pytest.mark.parametrize(
    "text, code",
    [
        ("5000000d6", "too_large"),
        ("+".join(["1d6"] * 600), "too_large"),
        ("600d6+600d8", "too_large"),
        ("1d" + "9" * 4000, "too_large"),
        *((each, "bad_dice") for each in ("1d0", "0d6", "1d1!", "1d6rr<7", "2d6kh3", "1d6+")),
        *((each, "bad_dice") for each in ("d", "2d6*1d4", "1.5d6", "2d6 3", "2d6 adv", "١d٦", "+")),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_rolled_is_refused(text, code):
    with fails(code):
        expressions.parse(text)


@given(st.text("0123456789dkhlro!<>=+-% eadvis", max_size=14))
def test_any_text_is_read_or_refused(text):
    try:
        terms = expressions.parse(text)
    except DreamledgerError:
        return
    assert expressions.parse(expressions.written(terms)) == terms


def test_explosions_end():
    assert (
        len(expressions.evaluate(expressions.parse("1d6!"), lambda _: 6).faces)
        == 1 + limits.EXTRA_DICE
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "text",
    [
        "3d6+2",
        "4d6kh3",
        "2d20kl1-1",
        "5d8pl2",
        "5d8ph1+1d4",
        "1d6ro<3",
        "1d4rr1",
        "1d6e6",
        "3d8mi3",
    ],
)
def test_the_d20_package_gets_the_same_totals_from_the_same_faces(text, monkeypatch):
    d20 = pytest.importorskip("d20")
    source = random.Random(text)
    for _ in range(100):
        fall = expressions.evaluate(expressions.parse(text), lambda sides: source.randint(1, sides))
        faces = list(fall.faces)
        monkeypatch.setattr("random.randrange", lambda _, faces=faces: faces.pop(0) - 1)
        assert (d20.roll(text).total, faces) == (fall.total, [])


def test_words_that_would_favour_low_faces_are_passed_over():
    assert fair.face(iter([2**32 - 1, 2**32 - 4, 2**32 - 5]), 6) == 6


@pytest.mark.parametrize("sides", [6, 20, 100])
def test_faces_are_even(sides):
    counts = Counter(fair.drawing(b"key", "", n, "free")(sides) for n in range(100 * sides))
    assert set(counts) == set(range(1, sides + 1))
    assert _tail(sum((n - 100) ** 2 / 100 for n in counts.values()), sides - 1) > 0.001


@pytest.mark.parametrize(
    "chi_square, freedom", [(3.841, 1), (11.070, 5), (18.307, 10), (30.144, 19)]
)
def test_the_tail_matches_the_published_critical_values(chi_square, freedom):
    assert _tail(chi_square, freedom) == pytest.approx(0.05, abs=1e-4)
