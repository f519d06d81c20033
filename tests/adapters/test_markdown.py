import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.adapters.trees.markdown import parse
from dreamledger.projections.markdown import blocks
from dreamledger.projections.prose import plain
from dreamledger.projections.sagas.procedures import steps_in

MARKS = ["\n", "\n", " ", "\t", "\r", "\xa0", "> ", "- ", "2. ", "# ", "```", "---", "===", "a"]


@given(st.lists(st.sampled_from(MARKS), max_size=40).map("".join))
def test_every_line_is_in_exactly_one_block(text):
    found = [each for it in blocks(text) for each in enumerate(it.lines, it.start)]
    assert found == list(enumerate(text.split("\n")))


@pytest.mark.parametrize(
    "mark, times",
    [("[", 100_000), ("<!--", 50_000), ("- ", 100_000), ("> ", 100_000), ("> ```\nb\n", 10_000)],
)
def test_nothing_is_lost_or_slow_after_endless_marks(mark, times):
    started = time.process_time()
    page = parse(("a.md",), f"{mark * times}x\n\n# End\n\nLast.".encode())
    assert page.parts[-2:] == [(1, "End"), (0, "Last.")]
    assert time.process_time() - started < 10


def test_a_comment_may_hold_a_fence_and_a_fence_a_comment():
    assert plain("%%\n```\nhidden\n```\n%%\n```\n%% shown %%\n```") == "%% shown %%"


def test_a_procedure_may_have_an_underlined_title_and_quoted_code():
    title, steps = steps_in("Deploy\n======\n1. Build\n> ```\n> make\n> ```\n2. Ship")
    assert (title, [it.text for it in steps]) == ("Deploy", ["Build `make`", "Ship"])
