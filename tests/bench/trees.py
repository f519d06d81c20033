"""Trees: how well held-out notes are placed, and how a dream's processor time grows.

python tests/bench/trees.py place FOLDER [SEED]   a folder of Markdown
python tests/bench/trees.py ideas CASE [FOLDER]   ideas with their homes, as in tests/cases
python tests/bench/trees.py scale
"""

import json
import random
import sys
import tempfile
from collections import namedtuple
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

import dreamledger
from dreamledger.adapters.search.models import ConfiguredSearch
from dreamledger.domain.memory.policy import Policy
from dreamledger.projections.trees.words import prose

Section = namedtuple("Section", "parent name notes")


def hold_out(sections, seed):
    """A tenth of the notes. A heading that is left with nothing under it goes too."""
    noted = [n for n, it in enumerate(sections) if it.notes and n]
    held = set(random.Random(seed).sample(noted, len(noted) // 10))
    kept = {0}
    for n in reversed(range(1, len(sections))):
        if n in kept or (sections[n].notes and n not in held) or not sections[n].parent:
            kept |= {n, sections[n].parent}
    return sorted(held), sorted(kept)


def nearest_neighbour(known, asked, scratch):
    """For each text that is asked, the most similar one that is known, and how similar."""
    embedder = ConfiguredSearch(Policy(), scratch / "no-model.json").embedder()
    if embedder is None:
        return []
    a, b = (np.array(embedder.passages([prose(t)[:700] for t in it])) for it in (asked, known))
    return [(int(row.argmax()), float(row.max())) for row in a @ b.T]


def place(folder, seed, scratch):
    with dreamledger.open(scratch / "whole") as ledger:
        nodes = ledger.tree.show(ledger.tree.import_(folder).id).nodes
    number = {it.id: n for n, it in enumerate(nodes)}
    sections = [
        Section(number.get(it.parent, -1), it.name, [n.text for n in it.notes]) for it in nodes
    ]
    held, kept = hold_out(sections, seed)
    branch = {}
    for n, it in enumerate(sections):
        branch[n] = branch[it.parent] if it.parent > 0 else n
    filed = [n for n in kept if n and sections[n].notes and n not in held]
    with dreamledger.open(scratch / "ledger") as ledger:
        ids = {0: ledger.tree.create("Benchmark").id}
        for n in kept[1:]:
            ids[n] = ledger.tree.add(ids[sections[n].parent], sections[n].name).id
        for n in filed:
            ledger.tree.note(ids[n], sections[n].notes[0])
        branch_of = {id: branch[n] for n, id in ids.items()}
        ledger.tree.understand(ids[0])
        right, times = [], []
        for n in held:
            start = perf_counter()
            idea = ledger.tree.place(ids[0], sections[n].notes[0])
            times.append(perf_counter() - start)
            ledger.tree.delete(idea.id)  # So that no held-out note helps another.
            if idea.node:
                right.append(branch_of[idea.node] == branch[n])
    print(f"{len(ids):,} nodes, {len(filed):,} notes, {len(held)} held out, seed {seed}")
    print(f"tree.place: {len(right) / len(held):.1%} at once, {np.mean(right):.1%} of them right")
    print(f"  first call {times[0]:.1f} s, then a median of {np.median(times) * 1000:.0f} ms")
    texts = ([sections[n].notes[0] for n in it] for it in (filed, held))
    if found := nearest_neighbour(*texts, scratch):
        pairs = zip(found, held, strict=True)
        hits = sorted((-near, branch[filed[at]] == branch[n]) for (at, near), n in pairs)
        every, surest = (np.mean([hit for _, hit in it]) for it in (hits, hits[: len(right)]))
        print(f"nearest neighbour: {every:.1%} right; {surest:.1%} of as many as it is surest of")


def ideas(case, folder, scratch):
    """An idea with no home counts against the share that is right if it is placed."""
    case = json.loads(Path(case).read_text("utf-8"))
    for name, text in case.get("notes", {}).items():
        (path := scratch / "Vault" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    with dreamledger.open(scratch / "ledger") as ledger:
        tree, placed = ledger.tree.import_(folder or scratch / "Vault").id, []
        for it in case["ideas"]:
            idea = ledger.tree.place(tree, it["text"])
            ledger.tree.delete(idea.id)  # So that no idea helps another.
            placed += [(it["home"], idea.path[0])] if idea.node else []
            print(f"{it['home']!s:12} {' / '.join(idea.path) or '-':40} {it['text'][:60]}")
    homed, right = sum(bool(it["home"]) for it in case["ideas"]), sum(a == b for a, b in placed)
    at_once = sum(bool(home) for home, _ in placed)
    print(f"{at_once} of {homed} with a home placed at once ({at_once / homed:.0%}),", end=" ")
    print(f"and {len(placed) - at_once} of {len(case['ideas']) - homed} without.", end=" ")
    print(f"{right} of {len(placed)} right ({right / (len(placed) or 1):.0%}).")


def grow(ledger, size, fan):
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(2000)]
    ids, depths = [ledger.tree.create("Benchmark").id], [1]
    for n in range(1, size):
        parent = (n - 1) // fan if n > 2 else 0
        ids.append(ledger.tree.add(ids[parent], f"{chance.choice(words)} {n}").id)
        depths.append(depths[parent] + 1)
        ledger.tree.note(ids[n], " ".join(chance.choices(words, k=8)))
    return ids, depths


def scale(scratch):
    for n, (size, fan) in enumerate([(20, 8), (1000, 8), (10_000, 8), (2001, 1)]):
        with dreamledger.open(scratch / str(n)) as ledger:
            ids, depths = grow(ledger, size, fan)
            line = f"{size:,} nodes, {depths[-1]:,} deep:"
            for label in ("first dream", "unchanged", "one edit"):
                if label == "one edit":
                    ledger.tree.note(ids[-1], "One more note.")
                start = process_time()
                energy = ledger.tree.dream(ids[0], force=True).energy
                line += f"  {label} {process_time() - start:.2f} s, {energy:,} energy;"
            if n:  # The first only warms up.
                print(line.rstrip(";"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:2] == ["place"] and sys.argv[2:]:
            place(sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 1, Path(scratch))
        elif sys.argv[1:2] == ["ideas"] and sys.argv[2:]:
            ideas(sys.argv[2], (*sys.argv[3:], None)[0], Path(scratch))
        elif sys.argv[1:] == ["scale"]:
            scale(Path(scratch))
        else:
            sys.exit(__doc__)
