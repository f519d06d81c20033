from types import SimpleNamespace

import pytest

from dreamledger.engine.context import Context
from dreamledger.features.progress.badges import model_answered
from support.ledgers import database, fails, length, open_ledger, records


def badges(ledger):
    earned = ledger.progress.profile().achievements
    return {each.id for each in earned if each.unlocked and each.category == "explore"}


@pytest.mark.parametrize(
    "badge, use",
    [
        ("total_recall", lambda it, **how: it.memory.recall("toll", **how)),
        ("dawn", lambda it, **how: it.memory.brief(**how)),
        ("face_to_name", lambda it, **how: it.memory.dossier("Odo", **how)),
    ],
)
def test_giving_memories_earns_a_badge_unless_it_must_write_nothing(story, player, badge, use):
    story.memory.incognito("on", session="quiet")
    before = length(story)
    for how in ({"peek": True}, {"at": before}, {"session": "quiet"}):
        use(story, **how)
    player.memory.recall("toll")
    assert length(story) == before
    use(story)
    assert badges(story) == {"veiled", badge}
    assert len({event.command for event in story.log(after=before).events}) == 1


def test_a_folder_earns_its_badge_and_a_file_does_not(ledger, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "one.md").write_text("The mill burned.")
    ledger.memory.ingest(tmp_path / "notes" / "one.md")
    assert badges(ledger) == set()
    ledger.memory.ingest(tmp_path / "notes")
    assert badges(ledger) == {"well_read"}


def test_a_first_backup_holds_its_own_badge(story, folder, tmp_path):
    assert story.backup(tmp_path / "copy").anchor == story.anchor()
    assert records(tmp_path / "copy") == records(folder)
    assert badges(story) == {"the_vault"}


@pytest.mark.parametrize("when", [{}, {"at": 3}])
def test_a_first_fork_matches_what_it_was_cut_from(story, tmp_path, when):
    story.fork(tmp_path / "copy", **when)
    with open_ledger(tmp_path / "copy") as copy:
        assert copy.replay().digest == story.replay(**when).digest
    assert badges(story) == {"rewind"}


def test_a_refused_or_incognito_copy_earns_nothing(story, folder, tmp_path):
    for copy in (story.backup, story.fork):
        with fails("exists"):
            copy(folder)
    story.memory.incognito("on")
    before = length(story)
    assert story.backup(tmp_path / "a").length == story.fork(tmp_path / "b").parent.length == before
    assert (length(story), badges(story)) == (before, {"veiled"})


def test_a_damaged_ledger_is_copied_and_not_added_to(story, folder, tmp_path):
    with database(folder) as db:
        db.execute("UPDATE stored_events SET state = x'00' WHERE rowid = 4")
    before = records(folder)
    assert story.backup(tmp_path / "a").first_bad == 4
    assert story.fork(tmp_path / "b", at=3).parent.length == 3
    assert records(folder) == before


def test_each_kind_of_model_earns_its_badge_once(story):
    context = Context(story._engine.ports, story._engine._live, "owner")
    for is_local in (True, False, True):
        model_answered(context, SimpleNamespace(is_local=is_local))
    assert badges(story) == {"local_mind", "reach_beyond"}
    assert len(story.log(type="progress.recorded").events) == 2


def test_a_profile_goes_to_another_ledger_whole_and_only_once(story, tmp_path):
    story.progress.record("calendar")
    saved = story.call("progress.export")
    assert list(saved) == ["xp", "level", "rank", "unlocked", "progress"]
    with open_ledger(tmp_path / "other") as other:
        assert other.progress.import_(saved).ignored == []
        before = length(other)
        assert other.progress.import_(saved).unlocked == []
        assert (other.call("progress.export"), length(other)) == (saved, before)
        assert other.quest.complete(other.quest.open("More").id).card.unlocked == []


def test_an_import_lowers_nothing_and_says_what_it_ignored(story, agent):
    claims = {"xp": 10, "level": 9, "unlocked": ["The Vault", "luminous", "juggler"]}
    imported = story.progress.import_(claims)
    assert (imported.saga.xp, imported.unlocked) == (130, ["The Vault"])
    assert len(imported.ignored) == 3
    with fails("forbidden"):
        agent.progress.import_(claims)


@pytest.mark.parametrize(
    "profile",
    [
        {},
        {"xp": -1},
        {"xp": 1.5},
        {"xp": True},
        {"xp": float("nan")},
        {"xp": 10**30},
        {"xp": 1, "unlocked": "keeper"},
        {"xp": 1, "progress": {"devoted": None}},
    ],
)
def test_a_bad_profile_imports_nothing(story, profile):
    before = length(story)
    with fails("invalid_argument", "Nothing was imported"):
        story.progress.import_(profile)
    assert length(story) == before
