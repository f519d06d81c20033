import inspect

import pytest

import dreamledger


def test_a_call_that_a_type_checker_accepts_runs(story):
    assert len(story.memory.recall("the", 1).hits) <= 1
    assert story.diff(2, 3).end == 3


def test_a_call_that_no_function_would_take_is_a_type_error(story):
    with pytest.raises(TypeError, match="start twice"):
        story.diff(2, start=2)
    with pytest.raises(TypeError, match=r"only \(id\) by position"):
        story.quest.tend("a", "b")


def test_methods_can_be_looked_into(ledger):
    assert {"text", "layer", "key"} < inspect.signature(ledger.memory.observe).parameters.keys()
    assert "observe" in dir(dreamledger.Ledger.memory)
