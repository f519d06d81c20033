"""Recall on LoCoMo, through the public API, beside BM25 and a stock LanceDB hybrid search.

One turn is one memory, and one conversation one ledger. The questions are those of categories 1
to 4 that have evidence.
"""

import argparse
import json
import re
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

import dreamledger
from dreamledger.adapters.search.local import LocalEmbedder
from dreamledger.domain.memory.policy import Embedding

DEPTH = 10


def conversations(path):
    """Each as its operations, and its questions with the numbers of their evidence turns."""
    for sample in json.loads(Path(path).read_text("utf-8")):
        talk, turns, numbers = sample["conversation"], [], {}
        for session in (name for name in talk if isinstance(talk[name], list)):
            when = talk[f"{session}_date_time"]
            time = datetime.strptime(when, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for turn in talk[session]:
                numbers[turn["dia_id"]] = len(turns)
                said = {"text": turn["text"], "speaker": turn["speaker"], "session": session}
                turns.append({"op": "memory.observe", "time": time, **said})
        questions = [
            (each["question"], gold)
            for each in sample["qa"]
            if each["category"] < 5
            and (
                gold := {
                    numbers[id]
                    for id in re.findall(r"D\d+:\d+", " ".join(each["evidence"]))
                    if id in numbers
                }
            )
        ]
        yield turns, questions


def ours(settings="", peek=True, prepare=lambda ledger, turns: None):
    def run(turns, queries, folder):
        (folder / "config.toml").write_text(settings)
        with dreamledger.open(folder) as ledger:
            ledger.append(turns)
            numbers = {it.id: n for n, it in enumerate(ledger.memory.list().memories)}
            prepare(ledger, turns)
            ledger.memory.index()
            for query in queries:
                hits = ledger.memory.recall(query, limit=DEPTH, peek=peek).hits
                yield [{numbers[id] for id in hit.sources} for hit in hits]

    return run


def lines(turns):
    return [f"{turn['speaker']}: {turn['text']}" for turn in turns]


def bm25(turns, queries, folder):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE turns USING fts5(text, tokenize='porter')")
        db.executemany("INSERT INTO turns (rowid, text) VALUES (?, ?)", enumerate(lines(turns)))
        for query in queries:
            words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
            found = db.execute("SELECT rowid FROM turns(?) ORDER BY rank LIMIT ?", (words, DEPTH))
            yield [set(row) for row in found]


def stock_table(folder, texts, vectors):
    import lancedb
    from lancedb.index import FTS

    rows = [{"n": n, "text": it, "vector": vectors[n]} for n, it in enumerate(texts)]
    table = lancedb.connect(folder).create_table("stock", rows)
    table.create_index("text", config=FTS())
    return table


def stock_search(table, embedder, query):
    search = table.search(query_type="hybrid").vector(embedder.query(query)).text(query)
    return search.limit(DEPTH).to_list()


def stock_lancedb(turns, queries, folder):
    embedder = LocalEmbedder(Embedding(), download=True)
    table = stock_table(folder, lines(turns), embedder.passages(lines(turns)))
    for query in queries:
        yield [{row["n"]} for row in stock_search(table, embedder, query)]


def measure(contender, data):
    """hit@5, fractional R@5, MRR, and the mean number of sources of a hit."""
    rows, sizes = [], []
    for turns, questions in data:
        with tempfile.TemporaryDirectory() as folder:
            answers = list(contender(turns, [query for query, _ in questions], Path(folder)))
        for (_, gold), hits in zip(questions, answers, strict=True):
            found = gold & set().union(*hits[:5])
            rank = next((n for n, hit in enumerate(hits, 1) if hit & gold), None)
            rows.append((100 * bool(found), 100 * len(found) / len(gold), 1 / rank if rank else 0))
            sizes += map(len, hits[:5])
    return *map(mean, zip(*rows, strict=True)), mean(sizes)


def report(contenders, data):
    print(f"{sum(len(questions) for _, questions in data)} questions\n")
    print(f"| | hit@5 | R@5 | MRR@{DEPTH} | Sources a hit |\n|---|--:|--:|--:|--:|")
    for label, contender in contenders.items():
        print(
            "| {} | {:.1f} | {:.1f} | {:.3f} | {:.2f} |".format(label, *measure(contender, data)),
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a JSON file in the form of LoCoMo's locomo10.json")
    parser.add_argument("--reranker", help="also measure with this cross-encoder")
    options = parser.parse_args()
    contenders = {
        "BM25 (FTS5, Porter)": bm25,
        "Stock LanceDB hybrid": stock_lancedb,
        "dreamledger, no model": ours("memory.embedding.model = 'none'"),
        "dreamledger, RRF": ours("memory.fusion = 'rrf'"),
        "**dreamledger**": ours(),
        "dreamledger, each recall recorded": ours(peek=False),
    }
    if options.reranker:
        contenders["dreamledger, with a cross-encoder"] = ours(
            f"memory.reranker = '{options.reranker}'"
        )
    report(contenders, list(conversations(options.data)))


if __name__ == "__main__":
    main()
