"""Models that are programs: any command, or the user's own harness, headless and without tools."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from msgspec import Struct

from dreamledger.adapters.models.answers import decoded, with_shape
from dreamledger.adapters.models.settings import NO_HOOKS, ModelSettings
from dreamledger.domain.ledger.errors import quoted
from dreamledger.domain.sessions.drafts import tokens_in as reported_in
from dreamledger.projections.models import ModelFailed, tokens_in

T = TypeVar("T", bound=Struct)

_SECONDS = 300
# These would make a harness take itself for a part of the session whose end began the dream.
_OF_A_SESSION = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PID")


class Command:
    is_local, is_a_program = False, True

    def __init__(self, settings: ModelSettings) -> None:
        self._settings, self.tokens = settings, 0
        self.name = settings.model or settings.harness or Path(settings.command[0]).name

    def ask(self, instructions: str, question: str, shape: type[T]) -> T:
        prompt = f"{with_shape(instructions, shape)}\n\n{question}\n"
        answer, used = "", 0
        try:
            answer, used = self._answer(prompt)
        finally:
            self.tokens += used or tokens_in(prompt, answer)
        return decoded(self.name, answer, shape)

    def _answer(self, prompt: str) -> tuple[str, int]:
        """With the tokens that it used, if it says."""
        return self._run(self._settings.command, prompt), 0

    def _run(self, command: Sequence[str], prompt: str, folder: str | None = None) -> str:
        name, seconds = quoted(Path(command[0]).name), self._settings.timeout or _SECONDS
        variables = {key: it for key, it in os.environ.items() if key not in _OF_A_SESSION}
        try:
            process = subprocess.Popen(
                [shutil.which(Path(command[0]).expanduser()) or command[0], *command[1:]],
                cwd=folder,
                env=variables | {NO_HOOKS: "1"},
                start_new_session=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # It may repeat the question.
            )
        except OSError as error:
            raise ModelFailed(f"The program {name} could not be run: {error.strerror}.") from None
        with process:
            try:
                printed, _ = process.communicate(prompt.encode(errors="replace"), seconds)
            except subprocess.TimeoutExpired:
                raise ModelFailed(f"The program {name} took over {seconds:g} seconds.") from None
            finally:
                _end(process)
        if process.returncode:
            raise ModelFailed(f"The program {name} ended with the status {process.returncode}.")
        return printed.decode("utf-8-sig", "replace")


def _end(process: subprocess.Popen[bytes]) -> None:
    """With whatever it started, which would otherwise go on spending."""
    if process.poll() is None:
        with suppress(OSError, AttributeError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()


def _records(printed: str) -> Iterator[Any]:
    for line in printed.split("\n"):  # JSON may hold the other characters that end a line.
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
            yield from record if isinstance(record, list) else [record]


class ClaudeCode(Command):
    def _answer(self, prompt: str) -> tuple[str, int]:
        command = ["claude", "-p", "--output-format", "json", "--tools", "", "--strict-mcp-config"]
        command += ["--settings", '{"disableAllHooks":true}', "--no-session-persistence"]
        command += ["--system-prompt", "Answer the question that you are given, in JSON."]
        command += ["--model", self._settings.model] if self._settings.model else []
        with TemporaryDirectory() as empty:
            printed = self._run(command, prompt, empty)
        for record in _records(printed):
            match record:
                case {"type": "result", "result": str(answer)}:
                    return answer, sum(reported_in(record.get("usage"))[:2])
        return "", 0


class Codex(Command):
    def _answer(self, prompt: str) -> tuple[str, int]:
        command = ["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check"]
        command += ["--sandbox", "read-only", "-c", 'web_search="disabled"']
        for feature in ("hooks", "shell_tool", "unified_exec", "multi_agent", "apps"):
            command += ["-c", f"features.{feature}=false"]
        command += ["--model", self._settings.model] if self._settings.model else []
        with TemporaryDirectory() as empty:
            for server in self._servers(empty):
                command += ["-c", f"mcp_servers.{server}.enabled=false"]
            printed = self._run([*command, "-"], prompt, empty)
        answer, used = "", 0
        for record in _records(printed):
            match record:
                case {"item": {"type": "agent_message", "text": str(text)}}:
                    answer = text
                case {"usage": usage}:
                    used += sum(reported_in(usage)[:2])
        return answer, used

    def _servers(self, folder: str) -> list[str]:
        listed = self._run(["codex", "mcp", "list", "--json"], "", folder)
        try:
            return [str(it["name"]) for it in json.loads(listed)]
        except (ValueError, TypeError, KeyError):
            raise ModelFailed(
                "Codex did not list its MCP servers, so they cannot be off."
            ) from None
