import os
import random
import shutil
import sys
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from dreamledger.adapters.search import vectors
from dreamledger.adapters.search.local import LocalEmbedder
from dreamledger.domain.memory.policy import Embedding
from support.ledgers import open_ledger, texts
from support.model_server import ModelServer, Reply
from support.processes import run_apart

pytestmark = pytest.mark.usefixtures("model")
NOTES = ["I play the cello", "The car needs brakes", "Rain is due"]


def noted(ledger):
    ledger.append({"op": "memory.observe", "text": text} for text in NOTES)
    assert answer(ledger) == NOTES[0]


def answer(ledger):
    return texts(ledger.memory.recall("musical instrument", peek=True))[0]


def test_with_no_model_recall_says_so_once_and_goes_by_keyword(story, folder, tmp_path):
    bare = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    bare |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    first, second = (
        run_apart("--ledger", folder, "--json", "recall", "toll", env=bare) for _ in "12"
    )
    assert (first.json["mode"], second.json["hits"][0]["speaker"]) == ("keyword", "Odo")
    assert (first.err.count("No embedding model"), second.err) == (1, "")
    LocalEmbedder(Embedding(), download=True)
    assert story.memory.recall("toll").mode == "hybrid"


def test_a_folder_can_be_the_model_and_a_change_embeds_anew(configured, tmp_path, monkeypatch):
    noted(configured(""))
    hub = snapshot_download(Embedding().model, allow_patterns=["*.json", "onnx/model.onnx"])
    shutil.copytree(hub, tmp_path / "mine", copy_function=lambda a, b: Path(b).symlink_to(a))
    embedded, passages = [], LocalEmbedder.encode
    monkeypatch.setattr(
        LocalEmbedder, "encode", lambda it, some: embedded.extend(some) or passages(it, some)
    )
    assert (answer(configured("")), embedded) == (NOTES[0], [])
    assert answer(configured(f"memory.embedding.model = '{tmp_path / 'mine'}'")) == NOTES[0]
    assert sorted(embedded) == sorted(NOTES)


def test_a_folder_without_a_model_is_named(configured, tmp_path, caplog):
    ledger = configured(f"[memory]\nreranker = '{tmp_path}'\nembedding.model = '{tmp_path}'")
    ledger.memory.observe("a cello")
    assert ledger.memory.recall("cello").mode == "keyword"
    assert caplog.text.count("it has no onnx/model.onnx") == 2


def test_a_reranker_is_blended_in(configured, monkeypatch):
    def prefers_brakes(name):
        return lambda query, passages: [float("brakes" in each) for each in passages]

    monkeypatch.setattr("dreamledger.adapters.search.local.local_reranker", prefers_brakes)
    ledger = configured("memory.reranker = 'any'")
    for text in ("The car needs brakes and paint", "The car needs paint"):
        ledger.memory.observe(text)
    first, second = ledger.memory.recall("car paint", explain=True).hits
    assert ("brakes" in first.text, first.factors["reranker"], second.factors["reranker"]) == (
        True,
        2,
        1,
    )


@pytest.mark.parametrize(
    "part", ["vectors/index.db", "nearest/**/data/*", "nearest/**/_versions/*"]
)
def test_damaged_vectors_rebuild(folder, monkeypatch, part):
    monkeypatch.setattr(vectors, "_WORTH_AN_INDEX", 3)
    with open_ledger(folder) as ledger:
        noted(ledger)
    files = list((folder / "projections").glob(part))
    assert files
    for path in files:
        path.write_bytes(random.Random(1).randbytes(200))
    with open_ledger(folder) as ledger:
        assert answer(ledger) == NOTES[0]


def test_a_large_store_is_searched_by_its_index_and_what_came_since(ledger, folder, monkeypatch):
    monkeypatch.setattr(vectors, "_WORTH_AN_INDEX", 100)
    ledger.append({"op": "memory.observe", "text": f"box {n}"} for n in range(100))
    rare = ledger.memory.observe("A trumpet", project="band")
    assert answer(ledger) == "A trumpet"
    built = list((folder / "projections" / "nearest").glob("*/*/_indices/*"))
    later = ledger.memory.observe("A trombone", project="band")
    found = ledger.memory.recall("brass instrument", project="band", limit=2)
    assert {hit.id for hit in found.hits} == {rare.id, later.id}
    assert built and built == list((folder / "projections" / "nearest").glob("*/*/_indices/*"))
    assert "A trumpet" not in texts(ledger.memory.recall("brass instrument", project="other"))
    assert "A trumpet" not in texts(ledger.memory.recall("brass instrument", at=100))


def test_a_machine_with_only_the_slower_file_needs_no_download(story, folder, tmp_path):
    hub = Path(snapshot_download(Embedding().model, allow_patterns=["*.json", "onnx/model.onnx"]))
    own = tmp_path / "hub" / hub.parents[1].name
    shutil.copytree(hub.parents[1] / "refs", own / "refs")
    shutil.copytree(
        hub,
        own / "snapshots" / hub.name,
        ignore=shutil.ignore_patterns("*quantized*"),
        copy_function=lambda a, b: Path(b).symlink_to(a),
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    assert (
        run_apart("--ledger", folder, "--json", "recall", "toll", env=offline).json["mode"]
        == "hybrid"
    )


def test_an_endpoint_can_embed_and_its_failure_leaves_keywords(configured, monkeypatch, caplog):
    real, working = LocalEmbedder(Embedding(), download=True), True

    def serve(request):
        found = enumerate(real.passages(request.body["input"]) if working else [])
        return Reply({"data": [{"index": n, "embedding": it.tolist()} for n, it in found][::-1]})

    monkeypatch.setenv("EMBEDDING_KEY", "k-1")
    with ModelServer(serve) as server:
        ledger = configured(
            f"[memory.embedding]\nurl = '{server.url}'\nmodel = 'm'\napi_key_env = 'EMBEDDING_KEY'"
        )
        noted(ledger)
        request = server.requests[-1]
        assert (request.path, request.headers["Authorization"]) == ("/v1/embeddings", "Bearer k-1")
        working = False
        assert [ledger.memory.recall("cello").mode for _ in "12"] == ["keyword"] * 2
    assert caplog.text.count("No embedding model") == 1


def recall_check(ledger):
    return next(it.detail for it in ledger.doctor().checks if it.name == "recall")


@pytest.mark.parametrize("longest, mode", [(300, "hybrid"), (10, "keyword")])
def test_a_passage_too_long_for_the_endpoint(configured, monkeypatch, longest, mode):
    monkeypatch.setattr("dreamledger.adapters.models.http.FIRST_WAIT", 0)
    real = LocalEmbedder(Embedding(), download=True)

    def serve(request):
        if max(map(len, request.body["input"])) > longest:
            return Reply({"error": "input is too large to process"}, status=500)
        found = enumerate(real.passages(request.body["input"]))
        return Reply({"data": [{"index": n, "embedding": it.tolist()} for n, it in found]})

    with ModelServer(serve) as server:
        for _ in "12":  # Short queries work each time, which must not pass for health.
            ledger = configured(f"[memory.embedding]\nurl = '{server.url}'\nmodel = 'm'")
            ledger.memory.observe("The orchestra tuned its violins. " * 25)
            found = ledger.memory.recall("a symphony")
            assert (found.mode, bool(found.hits)) == (mode, mode == "hybrid")
            assert mode in recall_check(ledger)


def test_without_lancedb_recall_goes_by_keyword_and_says_why(story, monkeypatch):
    for name in ("lancedb", "pyarrow", "fastembed"):
        monkeypatch.setitem(sys.modules, name, None)
    assert "LanceDB" in recall_check(story)
    found = story.memory.recall("toll")
    assert found.mode == "keyword" and found.hits
    assert story.dream.run(force=True).id and not story.erase(found.hits[0].id).unfinished
