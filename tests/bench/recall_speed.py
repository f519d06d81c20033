"""Warm recall on a large ledger, beside a stock, indexed LanceDB hybrid query.

The memories are made by joining halves of LoCoMo's sentences, and the queries are its questions.
Both sides search the same vectors, and embed each query.
"""

import argparse
import multiprocessing
import random
import re
import resource
import sqlite3
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from locomo import conversations, lines, stock_search, stock_table

import dreamledger
from dreamledger.adapters.search.local import LocalEmbedder
from dreamledger.adapters.search.matrix import columns
from dreamledger.domain.memory.policy import Embedding


def memories(data, count):
    chance, turns = random.Random(1), [turn for turns, _ in data for turn in turns]
    sentences = [
        (turn, words)
        for turn in turns
        for sentence in re.split(r"(?<=[.!?]) ", turn["text"])
        if len(words := sentence.split()) > 5
    ]
    for n in range(count):
        (turn, start), (_, end) = chance.sample(sentences, 2)
        text = " ".join(start[: len(start) // 2] + end[len(end) // 2 :])
        yield turn | {"text": text, "session": f"s{n // 25}"}


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def build(folder, turns):
    with dreamledger.open(folder / "ours") as ledger:
        ledger.append(turns)
        start = time.perf_counter()
        assert ledger.memory.index().mode == "hybrid"
    return time.perf_counter() - start, peak_mb()


def build_stock(folder, turns):
    from lancedb.index import IvfSq

    with closing(sqlite3.connect(folder / "ours/projections/vectors/index.db")) as db:
        vectors = columns(
            db.execute("SELECT 0, id, 0, 0, vector FROM vectors ORDER BY id").fetchall()
        ).vectors
    stock_table(folder / "stock", lines(turns), vectors).create_index("vector", config=IvfSq())


def race(folder, queries, with_stock):
    """They take turns, so that a slow moment falls on all."""
    import lancedb

    with dreamledger.open(folder / "ours") as ledger:
        contenders = {
            "dreamledger": lambda query: ledger.memory.recall(query),
            "dreamledger, `peek`": lambda query: ledger.memory.recall(query, peek=True),
        }
        if with_stock:
            table = lancedb.connect(folder / "stock").open_table("stock")
            embedder = LocalEmbedder(Embedding(), download=True)
            contenders["Stock LanceDB hybrid"] = lambda query: stock_search(table, embedder, query)
        times = {name: [] for name in contenders}
        for n in range(2 * len(queries)):
            for shift, (name, ask) in enumerate(contenders.items()):
                query = queries[(n + 50 * shift) % len(queries)]
                start = time.perf_counter()
                ask(query)
                times[name].append(1000 * (time.perf_counter() - start))
    return {name: each[len(queries) :] for name, each in times.items()}, peak_mb()


def apart(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a JSON file in the form of LoCoMo's locomo10.json")
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder to build in, and to use again")
    options = parser.parse_args()
    data = list(conversations(options.data))
    queries = [query for _, questions in data for query, _ in questions][::5]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if not (folder / "stock").exists():
            turns = list(memories(data, options.memories))
            print(
                "Indexed in {:.0f} s, with a peak of {:,.0f} MB".format(
                    *apart(build, folder, turns)
                )
            )
            apart(build_stock, folder, turns)
        print(f"Peak while recalling: {apart(race, folder, queries, False)[1]:,.0f} MB\n")
        times, _ = apart(race, folder, queries, True)
    stock = median(times["Stock LanceDB hybrid"])
    print("| | Median, ms | 95th percentile | Against stock |\n|---|--:|--:|--:|")
    for name, each in times.items():
        middle, slow = median(each), quantiles(each, n=20)[-1]
        print(f"| {name} | {middle:.1f} | {slow:.1f} | {middle / stock:.2f}× |")


if __name__ == "__main__":
    main()
