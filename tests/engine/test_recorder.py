"""eventsourcing's own classes, following our ledger."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from eventsourcing.application import LocalNotificationLog
from eventsourcing.persistence import ProgrammingError, Tracking
from eventsourcing.sqlite import SQLiteDatastore, SQLiteTrackingRecorder
from eventsourcing.system import NotificationLogReader

from support.ledgers import ROOT, fails, length, open_ledger, records


def test_the_notification_reader_reads_what_the_first_release_stored(folder):
    shutil.copytree(ROOT / "tests" / "golden" / "format-1", folder)
    with open_ledger(folder) as ledger:
        reader = NotificationLogReader(LocalNotificationLog(ledger.recorder))
        read, made = list(reader.read(start=1)), ledger.log(type="quest.opened").events
        selected = reader.select(start=1, topics=["quest.opened"])
        assert [it.id for some in selected for it in some] == [it.position for it in made] != []
        last = ledger.recorder.select_events("ledger", desc=True, limit=2)
    assert [(it.id, it.state) for it in read] == list(enumerate(records(folder), 1))
    assert [it.state for it in last] == records(folder)[:-3:-1]


@pytest.mark.parametrize("on_a_server", [False, True])
def test_a_consumer_follows_and_resumes_from_its_tracking(
    configured, tmp_path, request, on_a_server
):
    url = request.getfixturevalue("postgres").new_database() if on_a_server else None
    ledger, seen = configured(f"store = '{url}'" if url else ""), []
    tracker = SQLiteTrackingRecorder(SQLiteDatastore(str(tmp_path / "consumer.db")))
    tracker.create_table()

    def follow_to_a_quest():
        with ledger.recorder.subscribe(gt=tracker.max_tracking_id("ledger")) as subscription:
            for notification in subscription:
                tracker.insert_tracking(Tracking("ledger", notification.id))
                seen.append(notification.id)
                if notification.topic == "quest.opened":
                    subscription.stop()

    with ThreadPoolExecutor(1) as pool:
        for title in ("Mend the roof", "Feed the cat"):
            following = pool.submit(follow_to_a_quest)
            ledger.memory.observe("Something happened")
            ledger.quest.open(title)
            following.result(timeout=60)
    tracker.datastore.close()
    assert seen == list(range(1, length(ledger) + 1))


def test_it_only_reads_and_not_for_the_player(story, player):
    with pytest.raises(ProgrammingError):
        story.recorder.insert_events([])
    with fails("forbidden"):
        player.recorder.max_notification_id()
