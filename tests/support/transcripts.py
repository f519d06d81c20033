"""Small transcripts in the harnesses' formats."""

from support.processes import as_lines


def claude(number, role, content, session="talk", **more):
    return {
        "type": role,
        "uuid": f"{session}-{number}",
        "sessionId": session,
        "timestamp": f"2026-02-01T10:{number:02}:00.000Z",
        "cwd": "/srv/shop",
        "message": {"role": role, "content": content},
    } | more


def codex(second, type, /, **payload):
    return {"timestamp": f"2026-02-01T10:00:{second:02}Z", "type": type, "payload": payload}


def save(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(as_lines(*records), "utf-8")
    return path
