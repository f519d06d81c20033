"""The commands that a rule forbids in so many words."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.sessions.shell import Command

_FORBIDS = re.compile(
    r"""(?ix) (?:\b(?:never|do\ not|don['’]t|must\ not|avoid|instead\ of|rather\ than)
        | (?<=,\ )not | (?:\A|(?<=:\ ))no)
    \s+(?P<what>(?:`[^`]*`|(?!\.(?:\s|\Z)|\s-\s|\b(?:never|instead|because)\b)[^`;:—(!])+)"""
)
_RUNNER = re.compile(
    r"(?:(bundle|pnpm|uv|poetry|pipenv) (?:exec|run)|(npx|bunx|python)3?(?: -m)?) (\S+)"
)
_OTHERWISE = re.compile(
    r"(?i),\s*(?:use|always|run|prefer|it|we|since|as|so|open|ask)\b.*|,?\s+use\b.*"
)
_EXCEPTION = re.compile(r"(?i)\b(?:unless|except|without|if|when|until|before|only)\b")
_IDLE = frozenset(
    """a an any anything anywhere call calling circumstances command commands directly do ever flag
    for hand here in invoke manually on please project repo repository run running the this to under
    use using with yourself""".split()
)
_ALIKE = {"-f": "force"}


def forbids(rule: str, command: Command) -> set[str] | None:
    """The words by which it does. Each word of the prohibition must be a word of the command."""
    words = {_bare(it) for it in (*command.wrappers, command.program, *command.words[1:])}
    is_git = command.program == "git"
    words |= {_ALIKE[it] for it in command.words if is_git and it in _ALIKE}
    # A git command is known by its verb too, as in "never force-push".
    heads = {command.program, *command.wrappers, *(command.operands[:1] if is_git else ())}
    # "Use `uv run pytest`, never `pytest`" does not forbid what it asks for.
    runs = _RUNNER.match(" ".join(command.words))
    if runs and not re.search(rf"{runs[1] or runs[2]}|directly|bare", rule):
        heads.add(runs[3])
    if command.program.startswith(("docker", "podman")) and {"exec", "run"} & words:
        heads |= words
    for banned in _prohibitions(rule):
        is_flag = all(it.startswith("--") for it in banned)
        named = {_bare(it) for it in banned}
        if named and named <= words and (is_flag or not heads.isdisjoint(named)):
            return named
    return None


def _bare(word: str) -> str:
    return word.lstrip("-").rstrip("/").lower() or word


def _prohibitions(rule: str) -> Iterator[list[str]]:
    for sentence in sentences(rule[:2000].replace("**", ""), wrapped=True):
        sentence = re.sub(r"(?i) when (?:committ|push|runn)ing\b", "", sentence)
        if _EXCEPTION.search(re.sub(r"`[^`]*`", "", sentence)):
            continue
        for found in _FORBIDS.finditer(sentence):
            what = re.sub(r"(?i)\A(?:ever )?use ", "", found["what"])
            for choice in re.split(r",? (?:or|nor) |, ", _OTHERWISE.sub("", what)):
                code = " ".join(re.findall(r"`([^`]*)`", choice)).split()
                prose = re.sub(r"(?i)\bforce-push", "force push", re.sub(r"`[^`]*`", " ", choice))
                yield code + [it for it in prose.split() if it.lower() not in _IDLE]
