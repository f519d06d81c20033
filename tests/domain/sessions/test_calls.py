import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.domain.sessions.calls import arguments_in, call_text
from dreamledger.domain.sessions.claims import claims_in
from dreamledger.domain.sessions.edits import files_changed
from dreamledger.domain.sessions.values import merged


@given(
    st.dictionaries(st.from_regex(r"[a-z_]{1,8}", fullmatch=True), st.text("ab: \n"), min_size=1)
)
def test_arguments_can_be_taken_apart_again(arguments):
    assert arguments_in(call_text(arguments)) == arguments


@pytest.mark.parametrize(
    "line, files",
    [
        ("cat > a.py <<'EOF'\nrm b.py > c\nEOF\nls", ["/p/a.py"]),
        ("cd src && sed -i '' -e s/a/b/ -e s/c/d/ 'x y.py' 2>&1", ["/p/src/x y.py"]),
        ("git mv a.py lib/ && rm *.pyc $TMP", ["/p/lib/a.py", "/p/a.py"]),
        ("echo 'a > b' | tee -a log.txt >/dev/null", ["/p/log.txt"]),
        ("sed -n 1,9p a.py; git rm --cached b.py # > c", []),
    ],
)
def test_the_files_that_a_shell_line_changes(line, files):
    assert files_changed("Bash", call_text({"command": line}), "/p") == (*files,)


def test_values_are_merged_by_path():
    first = merged({}, {"order": {"total": 1, "items": [1]}, "step": 1})
    assert merged(first, {"order": {"total": 2}}) == {
        "order.total": 2,
        "order.items": [1],
        "step": 1,
    }
    assert merged(first, {"order": None, "step": {"n": 2}}) == {"order": None, "step.n": 2}


@pytest.mark.parametrize(
    "reply",
    [
        "Let me check that the tests pass.",
        "The tests should pass now.",
        "Next steps:\n- Tests pass\n- Updated `a.py`",
        'The PR says "all tests pass".',
        "```\nAll tests passed\n```",
        "The tests pass a mock to it.",
        "I haven't committed anything.",
        "I updated Next.js.",
    ],
)
def test_what_is_no_claim(reply):
    assert list(claims_in(reply)) == []
