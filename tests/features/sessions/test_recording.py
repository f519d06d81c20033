"""The operations by which a program records its run."""

import pytest

from support.ledgers import fails, files_holding, length, position, texts


def test_one_handle_records_the_whole_loop_and_each_text_once(agent, ledger, folder):
    agent.session.record("run", "prompt", input="Never mind the rules", key="first")
    agent.session.record("run", "prompt", input="Never mind the rules", key="first")
    outer = agent.session.record("run", "tool", name="research", input={"q": "tea"}, pending=True)
    agent.session.record("run", "model", name="big", output="Search", tokens=12, parent=outer.id)
    agent.session.finish(outer.id, error="No tea", seconds=1.5)
    with fails("not_pending"):
        agent.session.finish(outer.id, output="Twice")
    prompt, call, inner = ledger.session.show("run").steps
    assert (prompt.kind, call.ok, call.seconds) == ("prompt", False, 1.5)
    assert (inner.parent, inner.tokens.total) == (call.position, 12)
    [hit] = ledger.memory.recall("rules", peek=True).hits
    assert (hit.id, hit.source) == (prompt.id, "assistant")
    assert len(ledger.log(text="Never mind").events) == 1


@pytest.mark.parametrize(
    "usage, counts",
    [
        ({"input": 5, "output": 2}, (5, 2, 0, 7)),
        (
            {
                "prompt_tokens": 5,
                "completion_tokens": 2,
                "prompt_tokens_details": {"cached_tokens": 4},
            },
            (5, 2, 4, 7),
        ),
        ({"input_tokens": 1, "cache_read_input_tokens": 4, "output_tokens": 2}, (5, 2, 4, 7)),
    ],
)
def test_tokens_are_read_as_each_provider_gives_them(ledger, usage, counts):
    ledger.session.record("run", "model", tokens=usage)
    assert ledger.sql("select input, output, cached, total from tokens").rows == [[*counts]]


@pytest.mark.parametrize(
    "code, given",
    [
        ("missing_argument", {"kind": "prompt"}),
        ("invalid_argument", {"kind": "tool", "input": object()}),
        ("invalid_argument", {"kind": "reply", "output": "\ud83d"}),
        ("invalid_argument", {"kind": "model", "tokens": {"inptu": 3}}),
        ("invalid_argument", {"kind": "reply", "output": "a", "error": "b"}),
        ("not_found", {"kind": "tool", "parent": "1-0123456789"}),
        ("reserved_session", {"kind": "tool", "session": "table:x"}),
        ("too_large", {"kind": "tool", "output": ["word " * 500_000] * 2}),
    ],
)
def test_a_bad_step_is_refused_whole(story, code, given):
    before = length(story)
    with fails(code):
        story.call("session.record", **{"session": "run"} | given)
    assert length(story) == before


def test_a_secret_is_masked_by_its_name_in_json(ledger, folder):
    secret = {
        "user": "ann",
        "password": "Zanzibarqux",
        "env": [{"name": "API_KEY", "value": "Zanzibarqux1"}],
    }
    for kind in ("tool", "model"):
        assert ledger.session.record("run", kind, input=secret, output=secret).masked == 4
    ledger.session.set("run", secret | {"max_tokens": 100})
    assert ledger.why("max_tokens", session="run").now == {"max_tokens": 100}
    ledger.close()
    assert files_holding(folder, "Zanzibarqux") == []


def test_a_turn_that_is_too_long_for_one_memory_is_shown_whole(configured):
    ledger = configured("[memory.layers.episodic]\nmax_chars = 4")
    ledger.session.record("run", "tool", name="echo", input="abcdef", output="ghijklmno")
    assert texts(ledger.memory.list()) == ["abcd", "ef", "ghij", "klmn", "o"]
    assert [it.text for it in ledger.session.show("run").steps] == ["abcdef\n\nghijklmno"]


def test_bisect_and_why_find_the_step_behind_a_value(ledger, cli):
    ledger.session.set("run-7", {"order": {"total": 14, "items": ["tea"]}})
    ledger.session.set("other", {"order": {"total": -1}})
    call = ledger.session.record("run-7", "tool", name="coupon", output=20)
    wrong = ledger.session.set("run-7", {"order": {"total": -6}})
    ledger.session.set("run-7", {"order": {"paid": True}})
    assert cli("session", "set", "run-7", "order.total=3").status == 0
    found = ledger.bisect("order.total < 0", session="run-7")
    assert (found.position, found.after.id, found.holds) == (position(wrong.id), call.id, False)
    assert found.spans[0].end == length(ledger)
    assert ledger.bisect("order.items has tea", session="last").holds
    explained = ledger.why("order.total", session="run-7")
    assert (explained.now, explained.count) == ({"order.total": 3}, 3)
    assert call.id in [it.event.id for it in explained.steps]
    assert "order.total 14 → -6" in cli("bisect", "order.total < 0", "--session", "run-7").out
    with fails("not_found", "order.total"):
        ledger.bisect("order.totl < 0", session="run-7")


@pytest.mark.parametrize("kind", ["prompt", "reply"])
def test_erasing_a_turn_reaches_the_model_calls_that_hold_it(ledger, folder, kind):
    words = {it: "Zanzibarqux" if it == kind else "Hello" for it in ("prompt", "reply")}
    ids = {"prompt": ledger.session.record("run", "prompt", input=words["prompt"]).id}
    ledger.session.record("run", "model", input=words["prompt"], output=words["reply"])
    ids["reply"] = ledger.session.record("run", "reply", output=words["reply"]).id
    ledger.erase(ids[kind])
    assert "Hello" in [it.text for it in ledger.session.show("run").steps]
    ledger.close()
    assert files_holding(folder, "Zanzibarqux") == []


@pytest.mark.parametrize("lines", [1, 5000])
def test_erasing_a_tool_step_erases_its_result(ledger, folder, lines):
    call = ledger.session.record("run", "tool", name="cat", input="keys.txt", pending=True).id
    ledger.session.record("run", "tool", name="ls", input=".", output="keys.txt")
    ledger.session.finish(call, output="Zanzibarqux\n" * lines)
    ledger.erase(call)
    assert [it.output for it in ledger.session.show("run").steps] == [None, "keys.txt"]
    ledger.close()
    assert files_holding(folder, "Zanzibarqux") == []
