"""Claude Code and Codex themselves, with a scratch home and a scripted model on loopback.

`make test-harnesses` installs the copies that are run, and takes the network away.
"""

import json
import os
import pty
import re
import select
import signal
import socket
import subprocess
import sys
import termios
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from support.model_server import ModelServer, Reply

_INSTALLED = Path(__file__).parents[2] / ".harnesses" / "node_modules"
_PATIENCE = 120
_ids = count(1)


class Call(NamedTuple):
    """A step in which the model calls one of our tools. Any other step is what it says."""

    tool: str
    arguments: dict


class Shell(NamedTuple):
    """The model says something, and runs a command with the harness's own tool."""

    saying: str
    command: str


class Delegate(NamedTuple):
    """The model starts a subagent, which takes the next steps."""

    task: str


def _events(*events):
    text = "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events)
    return Reply(text.encode(), headers={"Content-Type": "text/event-stream"})


@contextmanager
def _talking_to(command, **options):
    """Gives a function that sends a line of JSON, and reads until the one that is waited for."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, **options) as process:

        def send(message, until):
            print(json.dumps(message), file=process.stdin, flush=True)
            return next(it for it in map(json.loads, process.stdout) if until(it))

        try:
            yield send
            process.communicate(timeout=_PATIENCE)
        finally:
            process.kill()


class Client:
    """`sent` has each request of the conversation as the model received it."""

    name = program = ""

    def __init__(self, home):
        assert [name for _, name in socket.if_nameindex() if _is_up(name)] == ["lo"], (
            "These tests must have no network. Run make test-harnesses."
        )
        [self._program] = _INSTALLED.glob(self.program)
        self.home, self.sent, self._steps = home, [], []
        self.ledger, self._aside = home / "a ledger", "An aside."
        self.server = ModelServer(self._answer)
        self.environment = {"HOME": str(home), "PATH": os.defpath, "DREAMLEDGER_EMBEDDING": "none"}
        self.environment["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")

    def dreamledger(self, *words, cwd=None):
        program = Path(sys.executable).with_name("dreamledger")
        return self._run([program, "--ledger", self.ledger, *words], cwd or self.home)

    def install(self, *words, cwd=None):
        if not self.ledger.exists():  # In the settings, since Codex gives servers few variables.
            self.ledger.mkdir()
            (self.ledger / "config.toml").write_text("background = false\n")
        self.dreamledger("install", self.name, "--no-ingest", *words, cwd=cwd)

    def run(self, cwd, prompt, *steps):
        """One session. Returns the harness's id for it."""
        self.sent, self._steps = [], list(steps)
        self.printed = self._run(self._command(prompt), cwd)
        return self._session_in([json.loads(line) for line in self.printed.splitlines()])

    def typed(self, cwd, prompt, *steps):
        """One session in a terminal, as a person has it. Returns what the screen showed."""
        self.sent, self._steps = [], list(steps)
        self._trust(cwd)
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 200))
        options = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        environment = self.environment | {"TERM": "xterm-256color"}
        command, shown = self._interactive(prompt), b""
        with subprocess.Popen(
            command, cwd=cwd, env=environment, start_new_session=True, **options
        ) as process:
            try:
                deadline, quiet = time.monotonic() + _PATIENCE, 0
                while (
                    len(self.sent) < max(len(steps), 1) or quiet < 15
                ) and time.monotonic() < deadline:
                    more = os.read(ours, 65536) if select.select([ours], [], [], 0.1)[0] else b""
                    if b"\x1b[6n" in more:  # It asks where the cursor is.
                        os.write(ours, b"\x1b[1;1R")
                    shown += more
                    quiet = (
                        quiet + 1 if len(self.sent) >= max(len(steps), 1) and not more else quiet
                    )
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                for end in (ours, theirs):
                    os.close(end)
        screen = re.sub(r"\x1b\[[\d;?<>=]*[ -/]*[@-~]", " ", shown.decode(errors="replace"))
        assert self.sent, screen
        return " ".join(screen.split())

    def dream(self, answer):
        """A dream that runs this harness. Returns the one request that held its question."""
        before, self._aside, self._steps = len(self.server.requests), answer, [answer]
        self.environment["PATH"] += f"{os.pathsep}{self._program.parent}"
        self.dreamledger("dream", "--force")
        bodies = (it.body for it in self.server.requests[before:])
        return next(it for it in bodies if "Below are messages" in json.dumps(it))

    def _run(self, command, cwd):
        done = subprocess.run(
            command,
            cwd=cwd,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_PATIENCE,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _answer(self, request):
        if not request.body.get("tools") or "count_tokens" in request.path:
            return self._reply(self._aside)
        self.sent.append(json.dumps(request.body, ensure_ascii=False))
        return self._reply(self._steps.pop(0) if self._steps else "Done.")


def _is_up(interface):
    listed = subprocess.check_output(["ip", "-json", "link", "show", interface])
    return "UP" in json.loads(listed)[0]["flags"]


class ClaudeCode(Client):
    name, program = "claude-code", "@anthropic-ai/claude-code-linux-*/claude"

    def __init__(self, home):
        super().__init__(home)
        self.history = home / ".claude" / "projects"
        self.environment |= {
            "ANTHROPIC_BASE_URL": self.server.origin,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def _command(self, *words):
        options = "--allowedTools=Bash,Agent", "--output-format", "stream-json", "--verbose"
        return [self._program, *options, "-p", *words]

    def _interactive(self, prompt):
        return [self._program, "--permission-mode", "default", prompt]

    def _trust(self, cwd):
        path = self.home / ".claude.json"
        settings = json.loads(path.read_text()) if path.exists() else {}
        settings |= {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["made-up"]},
        }
        settings.setdefault("projects", {}).setdefault(str(cwd), {})["hasTrustDialogAccepted"] = (
            True
        )
        path.write_text(json.dumps(settings))

    def _session_in(self, printed):
        return printed[-1]["session_id"]

    @contextmanager
    def kept_open(self, cwd):
        """Gives a function like `run`, whose prompts all go to one process."""
        command = self._command("--input-format", "stream-json")
        with _talking_to(command, cwd=cwd, env=self.environment) as send:

            def say(prompt, *steps):
                self._steps = list(steps)
                message = {"type": "user", "message": {"role": "user", "content": prompt}}
                return send(message, until=lambda it: it["type"] == "result")["session_id"]

            yield say

    def _reply(self, step):
        said, call = step, None
        if isinstance(step, Call):
            said, call = None, (f"mcp__dreamledger__{step.tool}", step.arguments)
        elif isinstance(step, Shell):
            said, call = step.saying, ("Bash", {"command": step.command})
        elif isinstance(step, Delegate):
            given = {"description": "Help", "prompt": step.task, "run_in_background": False}
            said, call = None, ("Agent", given)
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": said})] * bool(said)
        if call:
            block = {
                "type": "tool_use",
                "id": f"toolu_{next(_ids):020}",
                "name": call[0],
                "input": {},
            }
            blocks.append(
                (block, {"type": "input_json_delta", "partial_json": json.dumps(call[1])})
            )
        usage = {"input_tokens": 10, "output_tokens": 10}
        message = {"id": f"msg_{next(_ids):020}", "type": "message", "role": "assistant"}
        message |= {"model": "scripted", "content": [], "usage": usage}
        return _events(
            {"type": "message_start", "message": message},
            *(
                event
                for index, (block, delta) in enumerate(blocks)
                for event in (
                    {"type": "content_block_start", "index": index, "content_block": block},
                    {"type": "content_block_delta", "index": index, "delta": delta},
                    {"type": "content_block_stop", "index": index},
                )
            ),
            {
                "type": "message_delta",
                "delta": {"stop_reason": "tool_use" if call else "end_turn"},
                "usage": usage,
            },
            {"type": "message_stop"},
        )


class Codex(Client):
    name, program = "codex", "@openai/codex-linux-*/vendor/*/bin/codex"

    def __init__(self, home):
        super().__init__(home)
        self.history, self.settings = home / ".codex/sessions", home / ".codex/config.toml"
        self.environment["SCRIPTED_KEY"] = "made-up"
        self.settings.parent.mkdir()
        self.settings.write_text(
            'model = "scripted"\nmodel_provider = "scripted"\n'
            "mcp_optional_startup_grace_ms = 60000\n"  # However busy the machine is.
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{self.server.url}"\n'
            'env_key = "SCRIPTED_KEY"\nwire_api = "responses"\n'
        )

    def install(self, *words, cwd=None):
        """Then trusts the hooks, as the user is asked to."""
        super().install(*words, cwd=cwd)
        with _talking_to(
            [self._program, "app-server"], cwd=self.home, env=self.environment
        ) as send:

            def ask(method, **params):
                request = {"id": (id := next(_ids)), "method": method, "params": params}
                return send(request, until=lambda it: it.get("id") == id)["result"]

            ask("initialize", clientInfo={"name": "tests", "version": "0"})
            [listed] = ask("hooks/list", cwds=[str(cwd or self.home)])["data"]
        with self.settings.open("a") as file:
            if path := self.environment["PYTHONPATH"]:
                file.write(f"[mcp_servers.dreamledger.env]\nPYTHONPATH = {json.dumps(path)}\n")
            for hook in listed["hooks"]:
                file.write(
                    f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
                )

    def _command(self, prompt):
        return [self._program, "exec", "--json", "--sandbox", "danger-full-access", prompt]

    def _interactive(self, prompt):
        return [
            self._program,
            "--disable",
            "daemon_auto_start",
            "--sandbox",
            "danger-full-access",
            prompt,
        ]

    def _trust(self, cwd):
        if f'"{cwd}"' not in self.settings.read_text():
            with self.settings.open("a") as file:
                file.write(f'[projects."{cwd}"]\ntrust_level = "trusted"\n')

    def _session_in(self, printed):
        return printed[0]["thread_id"]

    def _reply(self, step):
        said, call = step, None
        if isinstance(step, Call):
            said, call = None, (step.tool, step.arguments, {"namespace": "mcp__dreamledger"})
        elif isinstance(step, Shell):
            said, call = step.saying, ("exec_command", {"cmd": step.command}, {})
        content = [{"type": "output_text", "text": said}]
        items = [{"type": "message", "role": "assistant", "content": content}] * bool(said)
        if call:
            item = {"type": "function_call", "call_id": f"call_{next(_ids)}", "name": call[0]}
            items.append(item | {"arguments": json.dumps(call[1])} | call[2])
        response = {"id": f"resp_{next(_ids)}"}
        usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
        return _events(
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": it} for it in items),
            {"type": "response.completed", "response": response | {"usage": usage}},
        )
