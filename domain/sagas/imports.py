"""A saga written elsewhere. Its advice is its lessons, and each text is a step of its own."""

import msgspec

from dreamledger.domain.ledger.errors import InvalidInput, Refused
from dreamledger.domain.ledger.limits import HANDLE_CHARS
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.sagas import language
from dreamledger.domain.sagas.commands import Agent
from dreamledger.domain.sagas.tale import Lesson, Line, RunStep, Tale


def imported(text: str | list[str]) -> tuple[Tale, list[RunStep]]:
    # Masked again, since an escape may have hidden a secret's shape.
    commands = [it._replace(text=it.text and masked(it.text)) for it in language.parse(text)]
    if problems := language.problems(commands):
        raise Refused("invalid_saga", " ".join(["That is not a whole saga.", *problems[:5]]))
    try:
        agent: str = msgspec.convert((commands[0].text or "").strip(), Agent)
    except msgspec.ValidationError:
        raise InvalidInput(
            "invalid_argument",
            f"CREO names the agent, in one line of up to {HANDLE_CHARS} characters.",
        ) from None
    steps: list[RunStep] = []
    lines, lessons = [], []
    for each in commands:
        told = each.verb in ("PERTURBO", "SUGGERO")
        lines.append(Line(each, (len(steps),) if told else ()))
        if each.verb == "SUGGERO":
            lessons.append(Lesson(each.text or "", (len(steps),)))
        if told:
            steps.append(RunStep(each.text or "", "critique" if each.verb == "SUGGERO" else "step"))
    tale = Tale(agent, "run", commands[-2].verb == "OSTENDO", lines, lessons, "caller")
    return tale, steps
