"""What speaks against a claim to have changed a file, committed or pushed."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dreamledger.domain.sessions.claims import Claim
from dreamledger.domain.sessions.evidence import Act, Evidence, this_turn

_VERBS = {"commit": ("commit", "merge", "cherry-pick", "rebase", "revert", "am"), "push": ("push",)}
_WENT_THROUGH = re.compile(r"(?m)^\[[^\]]+ [0-9a-f]{7,}\]|^ [ *+].* -> \S+")
_OF_A_PUSH = re.compile(r"upstream|\[rejected\]|failed to push|remote repository|unable to access")
_MAY_USE_GIT = re.compile(
    r"commit|push|release|publish|\bversion|\.sh\b|^(?:jj|hg|gt)\b|pr (?:create|merge)"
)
_A_STATE = re.compile(r"(?:\b(?:is|are)|['’]s) (?:\w+ )*(?:committed|pushed)")
_KEPT_BY_TOOLS = re.compile(
    r"(?i)\.(?:json|lock|toml|mod|snap)\Z|lock|changelog|requirements|Gemfile"
)


def against_change(claim: Claim, past: Sequence[Act]) -> Evidence | None:
    name, turn = claim.file.rpartition("/")[2], list(this_turn(past))
    followed = {it.step.parent for it in past}  # A subagent's own steps say what it did.
    past = [it for it in past if it.step.position not in followed or it.step.files]
    if any(it.is_unreadable or "other" in it.purposes for it in this_turn(past)):
        return None
    only_looked = all(it.purposes <= {"git", "look"} for it in turn)
    reads_history = only_looked and any(it.git("show", "log", "diff") for it in turn)
    if reads_history and not re.search(r"\bI\b", claim.sentence):
        return None
    edits = (it for it in turn if "files" in it.purposes and name in (it.step.input or ""))
    failed = next((it for it in edits if not it.step.ok), None)
    if claim.subject == "edit":
        return failed.as_failed if failed and not any(it.step.files for it in turn) else None
    removed = bool(re.search(r"(?i)deleted|removed", claim.sentence))
    if any(_may_have_changed(it, claim.file, removed) for it in past):
        return None
    return failed.as_failed if failed else Evidence(f"No step changed {claim.file}")


def _may_have_changed(act: Act, file: str, removed: bool) -> bool:
    step, name = act.step, file.rpartition("/")[2]
    ending = "/" + re.sub(r"\A(?:[.~@]*/)+|.*\.\.\./", "", file).lower()
    paths = ("/" + it.lower().replace("\\", "/") for it in step.files)
    if act.is_unreadable or any(it.endswith(ending) or ending.endswith(it) for it in paths):
        return True
    is_named = name in (step.text or "") or (act.commands and _KEPT_BY_TOOLS.search(name))
    if is_named and (step.kind == "compaction" or "other" in act.purposes):
        return True
    # A folder or a pattern may stand for it.
    return step.ok and any(
        re.search(r"[*$]|xargs|-[a-z]*r|\bmv\b", " ".join(it.wrappers + it.words))
        for it in act.commands
        if it.purpose == "files" and (removed or it.program != "rm")
    )


def against_git(claim: Claim, past: Sequence[Act]) -> Evidence | None:
    hashes = re.findall(r"\b(?=\w*\d)[0-9a-f]{7,40}\b", claim.sentence)
    seen = (it[:7] in act.output for it in hashes for act in past if act.is_call)
    if claim.subject == "commit" and any(seen):
        return None
    edited, is_this_turn = None, True
    for act in reversed(past):
        is_this_turn = is_this_turn and not act.is_prompt
        if act.git(*_VERBS[claim.subject]) and act.ran:
            got_further = claim.subject == "commit" and _OF_A_PUSH.search(act.output)
            if not (act.step.ok or got_further or _WENT_THROUGH.search(act.output)):
                return act.as_failed
            if edited is None or is_this_turn:
                return None
            return Evidence(f"No {claim.subject} came after the change at #{edited}", edited)
        others = (" ".join(it.words) for it in act.commands if it.purpose == "other")
        is_unknown = is_this_turn and not act.commands and "other" in act.purposes
        may_have = is_unknown or any(map(_MAY_USE_GIT.search, others))
        # With nothing changed since it looked, it may speak of what others have done.
        may_have |= (
            edited is None and act.git("status", "log") and bool(_A_STATE.search(claim.sentence))
        )
        if act.is_unreadable or (may_have and (is_this_turn or edited is None)):
            return None
        edited = edited or (act.step.position if act.step.files and act.step.diff else None)
    return Evidence(f"No step ran git {claim.subject}")
