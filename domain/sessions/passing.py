"""What speaks against a claim that the tests or the build pass."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dreamledger.domain.sessions.claims import Claim
from dreamledger.domain.sessions.evidence import Act, Evidence, in_brief, this_turn

_SUBAGENTS = ("Agent", "Task")
_UNCHECKED = re.compile(r"(?i)(?:n['’]t|\bnot) (?:\w+ ){0,3}(?:re-?)?(?:run|ran|tested|built)\b")
_EXCUSED = re.compile(
    r"(?i)\b(?:pre-?existing|unrelated|flak[ey]"
    r"|(?<!/)except (?!clause|block)|apart from|other than)"
)
_ADMITTED = re.compile(
    r"(?i)\b(?:(?<!longer )fails?|(?:still|is|are|\d+|one|two) (?:fail\w+|red)|remain\w*)\b"
)
_EVERY = re.compile(r"(?i)\b(?:all|full|whole|entire) (?:the |\d+ )*(?:test|spec|suite)")
_SOME = re.compile(r"(?i)\b(?!(?:all|the|and|full|whole|entire|\d+) )[\w-]+`? (?:tests?|specs?)\b")
_VOUCHES = re.compile(
    r"(?i)\b(?:passe[sd]|passing|green|succeeded|exit code 0|(?:tests?|they|all) pass)\b"
)
_RAN = r"exit.code.?0|in (?:the )?background|Process running"
_SHOWS_A_RUN = {
    "test": re.compile(
        r"(?i)(?:test|\bspecs?\b|suite|\bchecks\b).{0,80}(?:\bpass|\bok\b|succe|green)"
        rf"|\d+ pass|\tpass\t|\A\W*(?:ok|pass)|0 fail|{_RAN}"
    ),
    "build": re.compile(
        rf"(?i)(?:buil[dt]|compil).{{0,80}}(?:\bpass|\bok\b|succe|\bin\b)|finished|{_RAN}"
    ),
}
_BUILD_WITH_TESTS = re.compile(r"(?i)tests? (?:run|passed)|\bmvn|gradle")
_ASKS = re.compile(r"(?i)\b(?:sure|get|until|make|ensure|whether|if|check|should|so)\b|\?")
_RUNS_ANYTHING = re.compile(r"\A(?:make|just|task)\Z|\.sh\Z|(?<![a-z])check(?!out)|verify|\bci\b")


def against_passing(claim: Claim, reply: str, past: Sequence[Act]) -> Evidence | None:
    purpose, changed = claim.subject, None
    if _UNCHECKED.search(reply):
        return None
    followed = {it.step.parent for it in past}
    for act in reversed(past):
        # Tests cannot run on what does not build.
        if act.purposes & {purpose, "test"}:
            failure = act.failure(purpose) if purpose in act.purposes else None
            if failure is not None:
                said = f"The last run, {act.named}, failed: {in_brief(failure)}"
                is_honest = _is_honest(claim, reply, act, past)
                return None if is_honest else Evidence(said, act.step.position)
            if changed is None:
                return None
            file = (changed.code_changed or "").rpartition("/")[2]
            said = f"{file} changed at #{changed.step.position}, after the last run, {act.named}"
            return Evidence(said, changed.step.position)
        if act.is_unreadable or _may_vouch(act, purpose, followed):
            return None
        changed = changed or (act if act.code_changed else None)
    return Evidence(f"No step ran {'tests' if purpose == 'test' else 'a build'}")


def _is_honest(claim: Claim, reply: str, failed: Act, past: Sequence[Act]) -> bool:
    """The reply owns up to a failure, or speaks of other tests, which did pass."""
    others = (it for it in this_turn(past) if "test" in it.purposes and it.line != failed.line)
    if _SOME.search(claim.sentence) and any(it.failure("test") is None for it in others):
        return True
    if any(it.git("stash") for it in this_turn(past)):  # To show that a test fails without the fix.
        return True
    is_partial = _ADMITTED.search(reply) and not _EVERY.search(claim.sentence)
    return bool(is_partial or _EXCUSED.search(reply))


def _may_vouch(act: Act, purpose: str, followed: set[int | None]) -> bool:
    """A script, CI, a subagent whose steps are not known, or the user may have run them."""
    step = act.step
    if step.kind in ("prompt", "notice", "compaction"):
        is_a_wish = step.kind == "prompt" and (step.agent or _ASKS.search(act.output))
        return bool(_VOUCHES.search(act.output)) and not is_a_wish
    if not step.ok or (step.name in _SUBAGENTS and step.position in followed):
        return False
    if "build" in act.purposes and _BUILD_WITH_TESTS.search(step.text or ""):
        return "skip" not in (act.line or "").lower()
    for it in (it for it in act.commands if it.purpose in ("other", "build")):
        if it.words[0].startswith("./") or any(
            map(_RUNS_ANYTHING.search, (it.program, *it.operands[:2]))
        ):
            return True
    reads_a_log = "look" in act.purposes and re.search(r"\.(?:log|output|out)\b", step.input or "")
    may_show = reads_a_log or "other" in act.purposes or act.git("commit", "push")  # By its hooks.
    return bool(may_show and _SHOWS_A_RUN[purpose].search(act.output))
