import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.table.narration.claims import claims
from dreamledger.domain.table.narration.leaks import Secrets


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Vane hit Wren, e.g. with a club.|She fell.",
        "ask dr. vane.|he knows",
        "It took 300 ms.|Ms. Roe saw it on Mt. Ash.",
        "Edit main.py for v1.2.|Why?!|Do it.",
        '"Run!" she cried.|"Now!"|He ran.',
        "**You fall.**|It hurts.",
        "You roll... Seventeen!",
        "Bring rope, oil, etc. and a lamp.|Bring food, etc.|Then go.",
        "We meet at 9 a.m. UTC, or 5 p.m. Friday.|It ends at 6 p.m.|Be there.",
    ],
)
def test_a_sentence_ends_at_each_bar(marked):
    assert sentences(marked.replace("|", " ")) == marked.split("|")


def test_a_full_width_stop_needs_no_space():
    assert sentences("雨だ。「行く？」はい") == ["雨だ。", "「行く？」", "はい"]


def test_a_line_ends_a_sentence_unless_the_text_is_wrapped():
    text = "The king\nis dead\n \nLong live"
    assert sentences(text) == ["The king", "is dead", "Long live"]
    assert sentences(text, wrapped=True) == ["The king\nis dead", "Long live"]


def test_dreams_and_the_table_read_the_same_sentences():
    text = "Dr. Vane hit Wren, e.g. with a club, for 4 damage. She fell."
    assert len(sentences(text)) == 2
    assert next(claims(text)).before.startswith("dr. vane")
    assert Secrets({1: {"aliases": "fell"}}).leaks(text) == [(1, 2, 2)]


@given(st.text(alphabet='aA .!?。"\n*'), st.booleans())
def test_nothing_but_space_is_lost(text, wrapped):
    found = sentences(text, wrapped=wrapped)
    assert all(sentence in text for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())


@pytest.mark.parametrize("unit", [".", "!)", ")", " ", "\n", "\n ", "e.g. ", "etc. ", "。"])
def test_a_long_run_of_anything_is_split_in_linear_time(unit):
    start = time.process_time()
    sentences(f"a.{unit * 100_000}x", wrapped=True)
    assert time.process_time() - start < 3
