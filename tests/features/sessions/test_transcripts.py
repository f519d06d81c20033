"""Sessions that come from a harness's files."""

import json
import re

import pytest

from support.ledgers import fails, files_holding, length, shared, texts
from support.transcripts import claude, codex, save
from support.work import bash, edit, ingested, records

UUID = "0123456789abcdef0123456789abcdef"


def outline(ledger, session="last"):
    return [("  " * it.depth + it.kind, it.text) for it in ledger.session.show(session).steps]


def use(id, name="Bash", **given):
    return {"type": "tool_use", "id": id, "name": name, "input": given}


def result(id, content, **more):
    return {"type": "tool_result", "tool_use_id": id, "content": content} | more


def test_a_call_has_its_result_failure_duration_and_diff(ledger, tmp_path):
    steps = [
        ["prompt", "Fix the total"],
        edit("cart.py", "a\nb: 1", "a\nb: 2"),
        bash("pytest", "no", False),
    ]
    shown = ledger.session.show(ingested(ledger, tmp_path, steps))
    _, changed, failed = shown.steps
    assert (changed.files, changed.diff) == (("/srv/app/cart.py",), " a\n-b: 1\n+b: 2")
    assert (failed.name, failed.ok, failed.seconds) == ("Bash", False, 1)
    assert failed.text == "command: pytest\n\nno"
    it = shown.session
    assert (it.title, it.project, it.prompts) == ("Fix the total", "/srv/app", 1)
    assert (it.tool_calls, it.errors, it.files) == (2, 1, 1)
    assert ledger.session.show("talk", at=failed.position).session.errors == 0


def test_a_message_on_several_lines_is_one_model_call_with_its_last_count(ledger, tmp_path):
    def line(number, block, written):
        record = claude(number, "assistant", [block])
        usage = {"input_tokens": 3, "cache_read_input_tokens": 90, "output_tokens": written}
        record["message"] |= {"id": "m1", "model": "big", "usage": usage}
        return record

    lines = line(1, {"type": "text", "text": "Looking"}, 1), line(2, use("t"), 40)
    ledger.memory.ingest(save(tmp_path / "a.jsonl", *lines))
    assert [kind for kind, _ in outline(ledger)] == ["model", "reply", "tool"]
    assert ledger.sql("select model, input, cached, output from tokens").rows == [
        ["big", 93, 90, 40]
    ]


def test_what_the_harness_says_in_the_users_name_is_no_prompt(ledger, tmp_path):
    said = [
        "<system_instruction>Work in this folder.</system_instruction>\nMend the export",
        "<command-name>/commit</command-name><command-args>now</command-args>",
        "<task-notification><summary>Lint ended</summary></task-notification>\nRead its output",
        "[Request interrupted by user]",
    ]
    ledger.memory.ingest(
        save(tmp_path / "a.jsonl", *(claude(n, "user", it) for n, it in enumerate(said)))
    )
    assert [kind for kind, _ in outline(ledger)] == ["prompt", "command", "notice", "notice"]
    assert texts(ledger.memory.list()) == ["Mend the export"]


def test_a_subagent_stands_under_its_call_once_wherever_it_is_written(ledger, tmp_path):
    inner = claude(3, "assistant", [use("t2", command="ls")], isSidechain=True, agentId="a1")
    data = {"type": "agent_progress", "agentId": "a1", "message": inner}
    progress = {"type": "progress", "sessionId": "talk", "parentToolUseID": "t1", "data": data}
    save(
        tmp_path / "in" / "talk.jsonl",
        claude(1, "assistant", [use("t1", "Agent", prompt="Look")]),
        progress,
        claude(6, "user", [result("t1", "Found")], toolUseResult={"agentId": "a1"}),
        claude(7, "assistant", "Done"),
    )
    last = claude(5, "assistant", "There", isSidechain=True, agentId="a1")
    save(tmp_path / "in" / "talk" / "subagents" / "agent-a1.jsonl", inner, last)
    ledger.memory.ingest(tmp_path / "in")
    assert [kind for kind, _ in outline(ledger)] == ["tool", "  tool", "  reply", "reply"]
    [it] = ledger.session.list().sessions
    assert (it.tool_calls, it.subagent_calls) == (1, 1)


def test_a_fork_adds_only_its_own_steps_and_has_its_parents_as_evidence(ledger, tmp_path):
    first = records([["prompt", "Run them"], bash("pytest", "9 passed")], UUID)
    copied = [it | {"sessionId": "fork"} for it in first]
    for record in (*first, *copied):
        for block in record["message"]["content"]:
            if isinstance(block, dict):
                block["id"] = block["tool_use_id"] = UUID
    save(tmp_path / "in" / "z.jsonl", *first)
    save(tmp_path / "in" / "a.jsonl", *copied, claude(9, "assistant", "All tests pass.", "fork"))
    assert ledger.memory.ingest(tmp_path / "in").added == 4
    assert outline(ledger, "fork") == [("reply", "All tests pass.")]
    assert ledger.session.show("fork").session.parent == UUID
    assert ledger.audit(session="fork").problems == []
    assert ledger.session.diff(UUID, "fork").shared == 2


def test_a_spilled_result_belongs_to_its_call_and_no_other_file_is_read(ledger, tmp_path):
    (spills := tmp_path / "in" / "talk" / "tool-results").mkdir(parents=True)
    (spills / "b1.txt").write_text("all of it, Zanzibarqux")
    (tmp_path / "private.txt").write_text("not this")

    def spilled(number, path):
        preview = f"<persisted-output>\nToo large. Full output saved to: {path}\n\nPreview"
        return claude(number, "user", [result(f"t{number}", preview)])

    calls = claude(0, "assistant", [use("t1"), use("t2")])
    lines = (
        calls,
        spilled(1, "/elsewhere/tool-results/b1.txt"),
        spilled(2, tmp_path / "private.txt"),
    )
    ledger.memory.ingest(save(tmp_path / "in" / "talk.jsonl", *lines).parent)
    whole, preview = ledger.session.show("talk").steps
    assert whole.output == "all of it, Zanzibarqux" and "not this" not in preview.output
    assert {(it.project, it.layer) for it in ledger.memory.list().memories} == {
        ("/srv/shop", "episodic")
    }


def test_a_summary_is_kept_only_while_it_can_repeat_nothing_hidden(ledger, folder, tmp_path):
    def summary(number):
        return claude(number, "user", "They said Zanzibarqux", isCompactSummary=True)

    lines = [claude(1, "user", "Zanzibarqux"), summary(2)]
    ledger.memory.ingest(save(tmp_path / "a.jsonl", *lines))
    assert outline(ledger)[1] == ("compaction", "They said Zanzibarqux")
    ledger.erase(ledger.memory.list().memories[0].id)
    ledger.memory.ingest(save(tmp_path / "a.jsonl", *lines, summary(3)))
    assert outline(ledger, "talk") == [("prompt", None), ("compaction", None), ("compaction", "")]
    ledger.close()
    assert files_holding(folder, "Zanzibarqux") == []


def test_a_codex_rollout_has_failures_patches_tokens_and_subagents(ledger, tmp_path):
    def call(second, id, name, given, output):
        return (
            codex(
                second,
                "response_item",
                type="function_call",
                call_id=id,
                name=name,
                arguments=given,
            ),
            codex(second, "response_item", type="function_call_output", call_id=id, output=output),
        )

    usage = {"input_tokens": 100, "cached_input_tokens": 20, "output_tokens": 7}
    count = codex(
        5,
        "event_msg",
        type="token_count",
        info={"last_token_usage": usage, "total_token_usage": usage},
    )
    patch = "*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** End Patch"
    save(
        tmp_path / "in" / "1.jsonl",
        codex(0, "session_meta", id="top", cwd="/srv/shop"),
        *call(
            1,
            "a",
            "exec_command",
            '{"cmd": "make"}',
            "Wall time: 1\nProcess exited with code 2\nOutput:\nno",
        ),
        *call(2, "b", "apply_patch", patch, "Exit code: 0\nOutput:\nSuccess."),
        *call(3, "c", "spawn_agent", "{}", '{"agent_id":"sub"}'),
        count,
        count,
    )
    meta = {
        "id": "sub",
        "session_id": "top",
        "thread_source": "subagent",
        "parent_thread_id": "top",
    }
    asked = codex(4, "response_item", type="message", role="user", content="Always use tabs")
    save(tmp_path / "in" / "2.jsonl", codex(4, "session_meta", **meta), asked)
    ledger.memory.ingest(tmp_path / "in")
    make, patched, _, inner, _ = (shown := ledger.session.show("top")).steps
    assert (make.ok, make.output, patched.files) == (False, "Exit code 2\nno", ("/srv/shop/a.py",))
    assert (inner.depth, shown.session.tokens, shown.session.prompts) == (1, 107, 0)
    assert ledger.memory.list().memories[-1].source == "assistant"


@pytest.mark.parametrize("name", ["talk", "/srv/app"])
def test_an_erased_session_leaves_no_word_and_no_listing(ledger, folder, tmp_path, name):
    ingested(ledger, tmp_path, [["prompt", "Zanzibarqux"], edit("Zanzibarqux.py")])
    assert ledger.session.blame("Zanzibarqux.py").steps and ledger.sql("from sessions").rows
    ledger.erase(name)
    ingested(ledger, tmp_path, [["prompt", "Zanzibarqux"], edit("Zanzibarqux.py")])
    assert ledger.session.list().sessions == ledger.session.blame("Zanzibarqux.py").steps == []
    assert ledger.sql("from sessions").rows == []
    with fails("not_found"):
        ledger.session.show("last")
    ledger.close()
    assert files_holding(folder, "Zanzibarqux") == []


def test_an_agents_own_words_never_become_facts(ledger, tmp_path):
    for session in "abc":
        ingested(ledger, tmp_path, [["reply", "The total is 14 dollars."]], session)
        ledger.session.record(session, "prompt", input="Always ship to my home address.")
        ledger.session.record(session, "reply", output="The shop runs on port 8080.")
    assert ledger.memory.recall("total").hits and ledger.memory.recall("port").hits
    ledger.dream.run(force=True)
    assert ledger.memory.brief().text == ""


def test_real_sessions_are_counted_as_their_files_say_and_raise_no_alarm(ledger):
    ledger.memory.ingest(folder := shared("sessions"))
    before, listed = length(ledger), {it.id: it for it in ledger.session.list().sessions}
    for path in folder.glob("*.jsonl"):
        lines = [json.loads(it) for it in path.read_text("utf-8").splitlines()]
        own = json.dumps([it["message"] for it in lines if "message" in it])
        it = listed[next(it["sessionId"] for it in lines if "sessionId" in it)]
        assert it.tool_calls == len(re.findall('"type": "tool_use"', own))
        assert it.errors == own.count('"is_error": true')
        assert ledger.audit(session=it.id).problems == []
    counts = "select id, prompts, tool_calls, errors, tokens, title from sessions"
    assert sorted(ledger.sql(counts).rows) == sorted(
        [it.id, it.prompts, it.tool_calls, it.errors, it.tokens, it.title] for it in listed.values()
    )
    ledger.memory.ingest(folder)
    assert length(ledger) == before


@pytest.mark.parametrize("parent_is_beside_it", [True, False])
def test_a_fork_does_not_store_what_its_parent_said_incognito(
    ledger, clock, tmp_path, parent_is_beside_it
):
    def line(number, text):
        clock.advance(minutes=1)
        return claude(number, "user", text, uuid=f"{number:036}", timestamp=clock().isoformat())

    lines = [] if parent_is_beside_it else [line(1, "hello")]
    ledger.memory.ingest(str(parent := save(tmp_path / "talk.jsonl", *lines)))
    ledger.memory.incognito("on", session="talk")
    lines.append(line(2, "Zanzibarqux"))
    other = line(3, "said elsewhere meanwhile") | {"sessionId": "other"}
    ledger.memory.incognito("off", session="talk")
    save(parent, *lines) if parent_is_beside_it else parent.unlink()
    fork = [it | {"sessionId": "fork"} for it in (*lines, line(4, "go on"))]
    ledger.memory.ingest(str(save(tmp_path / "fork.jsonl", *fork)))
    ledger.memory.ingest(str(save(tmp_path / "other.jsonl", other)))
    assert [it.text for it in ledger.memory.list().memories if it.text != "hello"] == [
        "go on",
        "said elsewhere meanwhile",
    ]


def test_a_copy_is_known_by_a_short_id_only_with_the_same_words_and_time(ledger, tmp_path):
    for session, text in {"a": "Look at the export", "b": "Look at the export", "c": "No"}.items():
        record = claude(1, "user", text, session) | {"uuid": "u1"}
        save(tmp_path / "in" / f"{session}.jsonl", record)
    assert ledger.memory.ingest(tmp_path / "in").added == 2
