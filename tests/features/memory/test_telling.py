"""What a session is told, at its start and with each prompt."""

import pytest

DONE = "The refunds API is done in api/refunds.ts. Still to do: the button in the admin UI."


def test_the_brief_opens_with_the_last_work_by_when_it_happened(talk):
    talk("Never commit to main")
    talk("start on refunds. do the api part today", DONE, "s2")
    for nod in ("ok thanks", "yes", "commit it"):
        talk(nod, "Committed.", "s2")
    talk("paint the fence green", "It is green.", "old", timestamp="2025-01-01T10:00:00Z")
    talk("sweep the nightly logs", "Swept.", "script", entrypoint="sdk-cli")
    talk("hello", session="s3")
    talk.dream()
    where, rules = talk.brief().split("\n\n")
    assert where.startswith("## Where we were") and rules == "## Rules\n- Never commit to main"
    assert "start on refunds" in where and "Left open: “Still to do: the button" in where
    assert not any(it in where for it in ("today", "ommit", "fence", "nightly"))
    assert "refunds" in talk.remind("where were we?") and talk.remind("where were we?") == ""


@pytest.mark.parametrize(
    "prompt", ["fix the tests", "make the cancel button red", "commit and push", "change the cart"]
)
def test_silence_is_the_default(talk, prompt):
    talk("dont touch the tests for now", "I left the tests alone.")
    talk("make the buy button green", "The button is green now.")
    talk("explain the cart", "The cart is a store that is persisted.")
    talk("commit it", "Committed and pushed.")
    assert talk.remind(prompt) == ""
    talk.dream()
    assert talk.remind(prompt) == ""


def test_old_trouble_brings_its_fix_once_a_session(talk):
    error = "Error: connect ECONNREFUSED 127.0.0.1:5432"
    talk(f"getting this\n{error}", "Let me see. Root cause: compose uses 5433. I changed the URL.")
    assert talk.remind(error).endswith("Root cause: compose uses 5433. I changed the URL.")
    assert talk.remind(error) == "" != talk.remind(error, "another")
    assert talk.remind("Error: connect ETIMEDOUT 10.0.0.9:443", "third") == ""


def test_a_continued_session_is_told_only_what_is_new(talk, ledger):
    ledger.memory.observe("Never force-push", layer="directive")
    assert "force-push" in talk.brief(session="s", occasion="start")
    assert talk.brief(session="s", occasion="continued") == ""
    ledger.memory.observe("Use tabs", layer="directive")
    assert talk.brief(session="s", occasion="continued") == "## Rules\n- Use tabs"


def test_turns_that_nobody_has_reviewed_are_handed_over_once(talk):
    talk("nutze bitte immer pnpm und niemals npm")
    talk("add the coupon field to checkout", session="s2")
    first, second = (talk.brief(session=it, occasion="start") for it in "ab")
    assert "niemals npm" in first.partition("to review")[2] and "niemals" not in second
    assert "call memory_learn" in second


@pytest.fixture
def repo(tmp_path, ledger):
    (root := tmp_path / "mono" / ".git").mkdir(parents=True)

    def write(**files):
        for name, text in files.items():
            (path := root.parent / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text)
        ledger.memory.ingest(str(root.parent))
        return root.parent

    return write


def test_a_subfolders_rules_hold_there(repo, talk):
    root = repo(
        **{"web/AGENTS.md": "- Use spaces.\n- Lint.", "api/AGENTS.md": "- Use tabs.\n- Lint."}
    )
    assert talk.brief(str(root / "web")) == "## Rules from files\n- Use spaces.\n- Lint."
    assert "- In api/: Use tabs." in talk.brief(str(root))


def test_what_the_harness_loads_is_not_told_and_imports_stay_inside(repo, talk, tmp_path):
    (tmp_path / "secret.txt").write_text("Zanzibarqux")
    files = {
        "CLAUDE.md": "- Be brief.\n\n@docs/style.md\n\n@../secret.txt\n",
        "docs/style.md": "- Use ruff.\n\n@../CLAUDE.md",
        ".claude/rules/db/sql.md": "---\npaths:\n  - '*.sql'\n  - 'db/**'\n---\n- Name each index.",
        "AGENTS.md": "- Use Node 22.",
    }
    root = str(repo(**files))
    assert talk.brief(root, harness="claude-code") == "## Rules from files\n- Use Node 22."
    told = set(talk.brief(root, harness="codex").splitlines()[1:])
    assert told == {"- Be brief.", "- Use ruff.", "- For *.sql, db/**: Name each index."}


def test_a_file_takes_its_memories_with_it(repo, talk, ledger):
    root = repo(**{"CLAUDE.md": "- Use Node 18.\n- Lint."})
    repo(**{"CLAUDE.md": None, "AGENTS.md": "- Lint."})
    [kept] = ledger.memory.list(status="active").memories
    assert (kept.text, kept.origin) == ("Lint.", str(root / "AGENTS.md"))
    repo(**{"AGENTS.md": None})
    assert talk.brief(str(root)) == ""


def test_a_long_file_does_not_crowd_out_the_users_own_rule(repo, talk):
    root = repo(**{"AGENTS.md": "\n".join(f"- Keep module number {n} typed." for n in range(900))})
    talk("From now on, never push without asking.", project=str(root))
    talk.dream()
    assert talk.brief(str(root)).startswith("## Rules\n- From now on, never push")
