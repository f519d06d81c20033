"""A `command` model that replays recorded answers, or records them.

    recorded_model.py ANSWERS [FOLDER]

With a folder, each prompt is put there as N.prompt, and N.answer is waited for. A quote is kept
as its place in the turn, so the file holds none of the prompts.
"""

import json
import sys
import time
from hashlib import sha256
from pathlib import Path


def name_of(it):
    return sha256(f"{it['day']} {it['text'][:80]}".encode()).hexdigest()[:12]


def record(prompt, question, answers, folder):
    number = len(list(folder.glob("*.answer"))) + 1
    (folder / f"{number}.prompt").write_text(prompt)
    while not (answer := folder / f"{number}.answer").exists():
        time.sleep(0.1)
    named = {it["id"]: it for it in question["known"] + question["turns"]}
    with answers.open("a") as file:
        for lesson in json.loads(answer.read_text())["lessons"]:
            turn, quote = named[lesson["turn"]], lesson["quote"]
            start = turn["text"].find(quote)
            lesson |= {
                "turn": name_of(turn),
                "quote": [start, start + len(quote)] if start >= 0 else None,
            }
            for link in ("replaces", "repeats"):
                lesson[link] = name_of(named[lesson[link]]) if lesson.get(link) in named else None
            print(json.dumps({key: it for key, it in lesson.items() if it}), file=file)


def replay(question, answers):
    ids = {name_of(it): it["id"] for it in question["known"] + question["turns"]}
    turns = {name_of(it): it for it in question["turns"]}
    for lesson in map(json.loads, answers.read_text().splitlines()):
        if turn := turns.get(lesson["turn"]):
            quote = turn["text"][slice(*lesson["quote"])] if "quote" in lesson else "(misquoted)"
            links = {link: ids.get(lesson.get(link)) for link in ("replaces", "repeats")}
            yield lesson | links | {"turn": turn["id"], "quote": quote}


def main(answers, folder=None):
    prompt = sys.stdin.read()
    question = json.loads(prompt.strip().rpartition("\n")[2])
    if folder:
        record(prompt, question, Path(answers), Path(folder))
    print(json.dumps({"lessons": list(replay(question, Path(answers)))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
