import shutil
import subprocess

import pytest

from dreamledger.adapters.store.snapshots import _StoredShelf
from support.ledgers import fails, files_holding, texts


def git(*words):
    who = "-c", "user.name=t", "-c", "user.email=t@example.invalid"
    subprocess.run(["git", *who, *map(str, words)], check=True, capture_output=True)


@pytest.fixture
def repo(tmp_path):
    def make(name, remote=None):
        git("init", path := tmp_path / name)
        git("-C", path, "commit", "--allow-empty", "-m", "Begin")
        if remote:
            git("-C", path, "remote", "add", "origin", remote)
        return path

    return make


def known_in(ledger, project):
    return texts(ledger.memory.list(project=str(project)))


def test_a_project_follows_its_repository_and_another_does_not_inherit(ledger, repo, tmp_path):
    ledger.memory.observe("Migrate first", project=str(kiln := repo("kiln")))
    oven = kiln.rename(tmp_path / "oven")
    assert known_in(ledger, oven) == known_in(ledger, kiln) == ["Migrate first"]
    repo("kiln")
    assert known_in(ledger, kiln) == []
    first = ledger.memory.list(project=str(kiln)).notice.split()[-1].rstrip(".")
    assert known_in(ledger, first) == ["Migrate first"]
    ledger.memory.observe("Unrelated", project=str(kiln))
    ledger.memory.brief(project=str(oven))
    assert [(it.text, it.project) for it in ledger.memory.list().memories] == [
        ("Migrate first", str(oven)),
        ("Unrelated", str(kiln)),
    ]
    ledger.memory.brief(project=str(oven))
    assert len(ledger.log(type="memory.project_seen").events) == 1


@pytest.mark.parametrize(
    "remote",
    ["https://me:hunter2@Forge.example/Team/Shop/", "ssh://git@forge.example:22/team/shop.git"],
)
def test_clones_of_one_remote_are_one_project(ledger, folder, repo, remote):
    ledger.memory.observe("One", project=str(repo("a", "git@forge.example:team/shop.git")))
    ledger.memory.observe("Two", project=str(b := repo("b", remote)))
    assert known_in(ledger, b) == ["One", "Two"]
    assert known_in(ledger, repo("c", "git@forge.example:team/other.git")) == []
    assert files_holding(folder, "hunter2") == []


def test_local_clones_worktrees_and_a_new_remote_stay_one_project(ledger, repo, tmp_path):
    ledger.memory.observe("One", project=str(shop := repo("shop")))
    git("clone", shop, tmp_path / "clone")
    git("-C", shop, "worktree", "add", tmp_path / "tree")
    assert known_in(ledger, tmp_path / "clone") == known_in(ledger, tmp_path / "tree") == ["One"]
    git("-C", shop, "remote", "add", "origin", url := "https://forge.example/team/shop")
    ledger.memory.observe("Two", project=str(shop))
    shutil.rmtree(shop)
    assert known_in(ledger, repo("shop", url)) == ["One", "Two"]


def test_projects_known_by_their_paths_alone_are_kept_and_then_followed(ledger, repo, tmp_path):
    for name in "ab":
        ledger.memory.observe(name, project=str(tmp_path / name))
    for name in "ab":
        ledger.memory.brief(project=str(repo(name, "https://forge.example/team/shop")))
    assert known_in(ledger, tmp_path / "a") == ["a"]
    assert known_in(ledger, (tmp_path / "b").rename(tmp_path / "moved")) == ["b"]


def test_erasing_a_project_removes_every_place_it_was_seen(ledger, folder, repo, tmp_path):
    ledger.memory.observe("One", project=str(old := repo("zanzibar")))
    ledger.memory.observe("Two", project=str(new := old.rename(tmp_path / "quuxmarsh")))
    ledger.erase(str(new))
    assert files_holding(folder, "zanzibar") == files_holding(folder, "quuxmarsh") == []


def test_a_relative_path_is_a_folder_and_no_match_says_so(cli, repo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shop = repo("shop")
    cli("observe", "Migrate first", "--layer", "directive", "--project", "shop/")
    found = cli("brief", "--project", shop)
    assert "Migrate first" in found.out and not found.err
    for words in (["brief"], ["recall", "migrate"], ["memory", "list"]):
        assert f"Did you mean '{shop}'" in cli(*words, "--project", "shop").err


def test_a_folder_that_is_not_there_does_not_become_a_name(ledger):
    with fails("invalid_argument"):
        ledger.memory.observe("One", project="no-such-shop/")
    ledger.memory.observe("Two", project="team/shop")
    assert known_in(ledger, "team/shop") == ["Two"]


def test_two_repositories_begun_from_one_template_are_two(ledger, repo):
    for name in "ab":
        ledger.memory.observe(
            name, project=str(path := repo(name, "https://forge.example/starter"))
        )
        git("-C", path, "remote", "set-url", "origin", f"https://forge.example/{name}")
        ledger.memory.brief(project=str(path))
        assert known_in(ledger, path) == [name]


def test_listing_a_project_reads_no_other_projects_memories(
    ledger, frequent_snapshots, monkeypatch
):
    def note(n):
        return {"op": "memory.observe", "text": str(n), "project": "big" if n % 50 else "small"}

    ledger.append(map(note, range(300)))
    moved, shared = ledger.memory.observe("moved", project="big"), ledger.memory.observe("shared")
    before = ledger.anchor().length
    ledger.memory.move(moved.id, project="small")
    read, decoded = [], _StoredShelf._decoded
    monkeypatch.setattr(_StoredShelf, "_decoded", lambda *it: read.append(it) or decoded(*it))
    own = [str(n) for n in range(0, 300, 50)]
    assert texts(ledger.memory.list(project="small")) == [*own, "moved", "shared"]
    assert 0 < len(read) < 40
    assert texts(ledger.memory.list(project="small", before=shared.id, limit=2)) == ["250", "moved"]
    assert texts(ledger.memory.list(project="small", at=before)) == [*own, "shared"]
    assert "moved" not in texts(ledger.memory.list(project="big"))
