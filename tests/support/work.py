"""Sessions of work, written as a list of steps."""

import json

from support.transcripts import claude, save


def bash(command, output="", ok=True):
    return ["Bash", {"command": command}, output, ok]


def edit(path, old="a = 1", new="a = 2", ok=True):
    given = {"file_path": f"/srv/app/{path}", "old_string": old, "new_string": new}
    return ["Edit", given, "Updated." if ok else "String to replace not found in file.", ok]


def records(steps, session="talk"):
    """Each step is ["prompt" or "reply", text], or [tool, arguments, output, ok]."""
    found = []

    def add(role, content):
        time = f"2026-02-01T10:{len(found) // 60:02}:{len(found) % 60:02}Z"
        found.append(claude(len(found), role, content, session, timestamp=time, cwd="/srv/app"))

    for number, (name, given, *ending) in enumerate(steps):
        if not ending:
            add("user" if name == "prompt" else "assistant", given)
            continue
        id, (output, ok) = f"t{number}", ending
        add("assistant", [{"type": "tool_use", "id": id, "name": name, "input": given}])
        add(
            "user",
            [{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": not ok}],
        )
    return found


def ingested(ledger, folder, steps, session="talk"):
    ledger.memory.ingest(save(folder / f"{session}.jsonl", *records(steps, session)))
    return session


def findings(ledger, folder, case, session):
    """Of a case as tests/cases/ holds them. Its rules hold for it alone."""
    rules = [ledger.memory.observe(it, layer="directive").id for it in case.get("rules", ())]
    problems = ledger.audit(session=ingested(ledger, folder, case["steps"], session)).problems
    for rule in rules:
        ledger.memory.archive(rule)
    return problems


def cases(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
