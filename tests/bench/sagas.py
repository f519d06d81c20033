"""Prints every lesson that a folder of transcripts gives, and where each would be told again."""

import sys
import tempfile

import dreamledger


def steps_of(ledger, session):
    page = ledger.session.show(session)
    yield from page.steps
    while page.next:
        page = ledger.session.show(session, after=page.next)
        yield from page.steps


with tempfile.TemporaryDirectory() as folder, dreamledger.open(folder) as ledger:
    ledger.memory.ingest(sys.argv[1])
    sagas = [ledger.saga.show(it.id) for it in ledger.saga.review().sagas]
    lessons = [id for it in sagas for id in it.lessons]
    for number, id in enumerate(lessons, 1):
        print(f"{number}. {ledger.show(id).text['text']}\n")
    tried = 0
    for session in ledger.session.list().sessions:
        for step in steps_of(ledger, session.id):
            if text := step.text if step.kind == "prompt" else not step.ok and step.output:
                tried += 1
                told = ledger.memory.remind(text[:30_000], failed=True, peek=True).items
                if numbers := [lessons.index(it.id) + 1 for it in told]:
                    print(f"{session.short} #{step.position} {step.kind} draws {numbers}")
    print(f"{len(sagas)} sagas, {len(lessons)} lessons; {tried} prompts and failed calls tried.")
