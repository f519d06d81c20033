"""What other programs answer or ask. No model is called, and no program is run."""

import json
from contextlib import suppress
from functools import partial
from unittest.mock import patch

import msgspec
from fuzzing.scratch import copies, never_refused, valid

from dreamledger import Refused
from dreamledger.adapters.mcp.opening import Wire, open_with
from dreamledger.adapters.models import chat, programs
from dreamledger.adapters.models.answers import decoded, schema_of
from dreamledger.adapters.models.settings import ModelSettings
from dreamledger.projections.models import ModelFailed
from dreamledger.projections.sagas.opinions import Story
from support.processes import as_lines
from support.trees import LIFE, TWO_THEMES, plant

RULE = "Use pnpm, not npm."
SENTENCE = {"text": "The gate was blocked, so the scout went round.", "steps": [1, 2]}
STORY = json.dumps({"story": [SENTENCE], "advice": [SENTENCE]})


def fuzz_replies(home):
    def run(text):
        printed = valid(text)

        def posted(url, request, shape, **_):
            with suppress(ValueError, RecursionError):
                return msgspec.json.decode(printed, type=shape)
            raise ModelFailed("Not a completion.")

        with (
            patch.object(programs.Command, "_run", lambda *_: printed),
            patch.object(programs.Codex, "_servers", lambda *_: []),
            patch.object(chat, "post_json", posted),
        ):
            for model in (
                programs.Command(ModelSettings(command=("none",))),
                programs.ClaudeCode(ModelSettings(harness="claude-code")),
                programs.Codex(ModelSettings(harness="codex")),
                chat.ChatModel(ModelSettings(url="http://model.invalid", model="m")),
            ):
                with suppress(ModelFailed):
                    model.ask("Tell it.", "A run", Story)
                assert 0 <= model.tokens < 2**63, "its tokens cannot be stored"

    usage = {"usage": {"input_tokens": 9, "output_tokens": 2, "total_tokens": 11}}
    return [
        f"<think>Hm.</think>\n```json\n{STORY}\n```",
        as_lines({"type": "result", "result": STORY} | usage),
        as_lines({"item": {"type": "agent_message", "text": STORY}}, usage),
        as_lines({"choices": [{"message": {"content": STORY}, "finish_reason": "stop"}]} | usage),
    ], run


def fuzz_opinions(home):
    """Answers of the right shape, to every question that a model is ever asked."""

    def prepare(ledger):
        for text in (RULE, "The API listens on port 80", "The API uses port 90 for requests"):
            ledger.memory.observe(text, session="s")
        ids = plant(ledger, {"Hobbies": TWO_THEMES, "Recipes": LIFE["Recipes"]})
        ledger.tree.place(ids["root"], "Bees swarm in May.")
        ledger.table.open("keep")
        ledger.canon.establish("The abbot poisoned the well", visibility="true")
        stages = ("default", "judge", "merge", "narrate")
        settings = "".join(f'[models.{it}]\ncommand = ["none"]\n' for it in stages)
        (home / "original" / "config.toml").write_text(settings)

    copy = copies(home, prepare)

    def run(text):
        try:
            answers = dict(json.loads(text))
        except (ValueError, TypeError, RecursionError):
            return

        def ask(model, instructions, question, shape):
            own = {name: answers.get(name) for name in schema_of(shape)["properties"]}
            return decoded("m", json.dumps(own), shape)

        with patch.object(programs.Command, "ask", ask), copy() as ledger:
            with never_refused("a model's answer must be used or passed over"):
                for dream in (ledger.dream.run, partial(ledger.tree.dream, "Life")):
                    with suppress(Refused):  # It is given up if every answer is unusable.
                        dream(force=True)
                with suppress(Refused):
                    ledger.tree.understand("Life")
                ledger.saga.generate("scout", success=False, log=["The gate is blocked"] * 2)
                ledger.table.narrate("The well is bitter.")
            assert ledger.verify().ok

    lesson = {"turn": "t1", "quote": RULE, "statement": RULE, "kind": "rule", "replaces": "t2"}
    answers = json.loads(STORY) | SENTENCE | {"lessons": [lesson], "relation": "update"}
    answers |= {"choice": 1, "name": "Bees", "same": True, "summary": "Guitars and bicycles."}
    answers["sections"] = [{"name": "Guitar", "notes": [1, 2, 3]}, {"name": "B", "notes": [6, 7]}]
    answers["slips"] = [{"quote": "The well is bitter.", "secret": "s1"}]
    return [json.dumps(answers)], run


class _Lines(Wire):
    def __init__(self, lines):
        self.left, self.sent, self.again = lines, [], []

    def next_line(self):
        return self.left.pop(0) if self.left else b""

    def send(self, line):
        self.sent.append(json.loads(line))


def fuzz_mcp(home):
    """Each request is answered once, or is left as it came for the SDK to answer."""

    def run(text):
        lines = text.encode(errors="surrogatepass").splitlines(keepends=True)
        with patch("dreamledger.adapters.mcp.opening.Thread"):
            is_handed_over = open_with(wire := _Lines([*lines]), ["memory"], list)
        read = lines[: len(lines) - len(wire.left)]
        assert not is_handed_over or wire.again[-1] == read.pop()
        own = (it for it in read if b"notifications/" not in it or it not in wire.again)
        asked = [json.loads(it.decode(errors="replace")).get("id") for it in own]
        assert [it["id"] for it in wire.sent] == [it for it in asked if it is not None]

    def message(id, method, **params):
        return {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a"}}
    modern = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}
    return [
        as_lines(
            message(1, "initialize", **hello),
            message(None, "notifications/initialized"),
            message("b", "tools/list"),
            message(3, "prompts/list"),
            message(4, "tools/call", name="memory_recall"),
        ),
        as_lines(message(1, "server/discover", **modern), message(2, "tools/list", **modern)),
    ], run
