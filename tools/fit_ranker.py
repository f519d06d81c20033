"""Fits the weights of recall's ranker, and says how they do on conversations that they never saw.

    python tools/fit_ranker.py locomo.json [--write]

Each conversation is stored three ways: as a chat; as notes that stand alone; and with every other
session as notes, so that neither kind gains on the other. Beside its questions there are lookups,
each a few words of one turn, since people also search for what they half remember. Each figure is
from weights fitted with its own conversation left out.
"""

import argparse
import os
import random
import re
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dreamledger.adapters.bootstrap import open_engine
from dreamledger.domain.memory.policy import Policy
from dreamledger.features.memory.nominees import NOMINEES, Nominator
from dreamledger.features.memory.ports import Scope
from dreamledger.projections.memory import fitted
from dreamledger.projections.memory.matches import SPARE, shortlisted
from dreamledger.projections.memory.ranker import Signals

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "bench"))
from locomo import DEPTH, conversations

NAMES = Signals._fields
PLAIN = [name for name in NAMES if name not in Signals._field_defaults]
BARE = ["relevance", "speaker", "date", "when", "asking"]
FORMS = {"Chat": lambda n: False, "Notes": lambda n: True, "Mixed": lambda n: n % 2}
KINDS = (*FORMS, "Lookups")
WIDTH, PENALTY, LOOKUPS = 400, 5, 30


class Questions(NamedTuple):
    """A row for each question, and in it a place for each candidate."""

    signals: np.ndarray
    right: np.ndarray
    there: np.ndarray
    conversation: np.ndarray
    form: np.ndarray
    hybrid: np.ndarray

    def only(self, chosen):
        return Questions(*(each[chosen] for each in self))

    def scores(self, weights):
        scores = self.signals @ np.array([weights.get(name, 0) for name in NAMES])
        return np.where(self.there, scores, -1e9)

    def best(self, weights, count):
        """With its candidates in that order, and no more than so many."""
        order = np.argsort(-self.scores(weights), kind="stable")[:, :count]
        rows = np.arange(len(order))[:, None]
        return Questions(*(each[rows, order] for each in self[:3]), *self[3:])


def candidates(context, query):
    nominator = Nominator(context, query, Scope(context.position))
    nominees = nominator.nominate(NOMINEES)
    return shortlisted(context.state, nominator.question, nominees, lambda _: True, WIDTH, Policy())


def lookups(turns):
    chance, words = random.Random(1), [re.findall(r"\w{3,}", turn["text"]) for turn in turns]
    for n in chance.sample([n for n, each in enumerate(words) if len(each) > 4], LOOKUPS):
        chosen = sorted(chance.sample(range(len(words[n])), 4))
        yield " ".join(words[n][at] for at in chosen), {n}


def gathered(data):
    rows = []
    for number, (turns, questions) in enumerate(data):
        sessions = list(dict.fromkeys(turn["session"] for turn in turns))
        for form, is_notes in FORMS.items():
            stored = (
                turn | {"session": None} if is_notes(sessions.index(turn["session"])) else turn
                for turn in turns
            )
            with tempfile.TemporaryDirectory() as folder:
                with closing(open_engine(folder)) as engine:
                    engine.append("owner", (("", turn) for turn in stored))
                    places = engine.perform(
                        lambda it, _: [at for at, _ in it.state.memories.scan()], None
                    )
                for hybrid in (True, False):
                    with closing(open_engine(folder, search_models=hybrid)) as engine:
                        for kind, asked in ((form, questions), ("Lookups", lookups(turns))):
                            for query, gold in asked:
                                found = padded(
                                    engine.perform(candidates, query), {places[n] for n in gold}
                                )
                                rows.append((*found, number, kind, hybrid))
    return Questions(*map(np.array, zip(*rows, strict=True)))


def padded(found, gold):
    signals, right = np.zeros((WIDTH, len(NAMES)), np.float32), np.zeros(WIDTH, bool)
    for place, each in enumerate(found):
        signals[place], right[place] = each.relevance.signals, each.position in gold
    return signals, right, np.arange(WIDTH) < len(found)


def fit(questions, names):
    """Softmax regression over each question's candidates, by Newton's method."""
    signals, right, there, *_ = questions.only(questions.right.any(1))
    signals = signals[..., [NAMES.index(name) for name in names]].astype(float)
    spread = signals[there].std(0) + 1e-9
    signals, wanted = signals / spread, right / right.sum(1, keepdims=True)
    flat, weights = signals.reshape(-1, len(names)), np.zeros(len(names))
    for _ in range(40):
        scores = np.where(there, signals @ weights, -1e9)
        chances = np.exp(scores - scores.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        means = np.einsum("qc,qcs->qs", chances, signals)
        curvature = (flat * chances.reshape(-1, 1)).T @ flat - means.T @ means
        slope = (chances - wanted).ravel() @ flat + PENALTY * weights
        step = np.linalg.solve(curvature + PENALTY * np.eye(len(names)), slope)
        weights -= step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    return dict(zip(names, weights / spread, strict=True))


def scaled(weights, questions):
    """So that a score spreads as the sum of its parts does, and age and layer keep their say."""
    scale = fit(questions, BARE)["relevance"]
    weights = {name: weight / scale for name, weight in weights.items()}
    tops = questions.only(questions.there.any(1)).best(weights, 1)
    rest = {
        it: weight - (it == "relevance") for it, weight in weights.items() if it not in BARE[1:]
    }
    return {"bias": -np.median(tops.scores(rest)), **weights}


def both(questions):
    likely = questions.best({"relevance": 1}, 120)
    plain = scaled(fit(likely, PLAIN), likely)
    shortlist = questions.only(questions.hybrid).best(plain, DEPTH + SPARE)
    return plain, scaled(fit(shortlist, NAMES), shortlist)


def report(questions):
    ranks = {}
    for number in np.unique(questions.conversation):
        plain, with_words = both(questions.only(questions.conversation != number))
        shortlist = questions.only(questions.conversation == number).best(plain, DEPTH + SPARE)
        for label, hybrid, weights in (
            ("No model", False, plain),
            ("Without the words' own vectors", True, plain),
            ("**dreamledger**", True, with_words),
        ):
            for form in KINDS:
                chosen = shortlist.only((shortlist.hybrid == hybrid) & (shortlist.form == form))
                right = chosen.best(weights, DEPTH).right
                found = np.where(right.any(1), right.argmax(1) + 1, np.inf)
                ranks.setdefault(label, {}).setdefault(form, []).extend(found)
    print(f"| hit@5, MRR@{DEPTH} | {' | '.join(KINDS)} |\n|---|{'--:|' * len(KINDS)}")
    for label, forms in ranks.items():
        each = map(np.array, forms.values())
        cells = (f"{100 * (it <= 5).mean():.1f}, {(1 / it).mean():.3f}" for it in each)
        print(f"| {label} | {' | '.join(cells)} |")


def write(plain, with_words):
    text = '"""Written by tools/fit_ranker.py. Fit them again; do not tune them by hand."""\n'
    for name, weights in (("PLAIN", plain), ("WITH_WORDS", with_words)):
        lines = "".join(f'    "{it}": {weight:.3f},\n' for it, weight in weights.items())
        text += f"\n{name} = {{\n{lines}}}\n"
    Path(fitted.__file__).write_text(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a JSON file in the form of LoCoMo's locomo10.json")
    parser.add_argument("--write", action="store_true", help="keep weights fitted on all of it")
    options = parser.parse_args()
    os.environ["DREAMLEDGER_BACKGROUND"] = "off"
    questions = gathered(conversations(options.data))
    report(questions)
    if options.write:
        write(*both(questions))


if __name__ == "__main__":
    main()
