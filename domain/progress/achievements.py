"""The 29 achievements. Their ids are stored in events, and never change."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from dreamledger.domain.progress.state import Standing

Category = Literal["milestone", "quest", "explore"]


class Achievement(Struct, frozen=True):
    id: str
    name: str
    what: str
    how: str
    category: Category
    xp: int
    measure: str
    """A field of `Standing`, or for an explore badge the event that earns it."""
    target: int = 1

    def progress(self, standing: Standing) -> int:
        if self.category == "explore":
            return int(self.measure in standing.explored)
        count: int = getattr(standing, self.measure)
        return min(count, self.target)


def _milestone(id: str, name: str, level: int) -> Achievement:
    how = f"Earn the XP for level {level}."
    return Achievement(id, name, f"Reached level {level}.", how, "milestone", 0, "level", level)


def _quest(
    id: str, name: str, what: str, how: str, xp: int, measure: str, target: int
) -> Achievement:
    return Achievement(id, name, what, how, "quest", xp, measure, target)


_EARNED_BY = {
    "cloud": "Let a remote model answer in a dream or a saga.",
    "incognito": "Run `memory incognito on`.",
    "dossier": "Run `memory dossier` on a name that the ledger knows.",
    "recall": "Run `recall` and get a hit.",
    "brief": "Run `brief`.",
    "rewind": "Scrub the debugger's timeline, or run `fork`.",
    "model": "Let a model on this machine answer in a dream or a saga.",
    "backup": "Run `backup`.",
    "folder": "Run `ingest` on a folder.",
}
"""The events that dreamledger records itself."""


def _explore(id: str, name: str, event: str, what: str) -> Achievement:
    how = _EARNED_BY.get(event, f"Run `progress record {event}`.")
    return Achievement(id, name, what, how, "explore", 150, event)


_ALL = (
    _milestone("first_light", "First Light", 2),
    _milestone("waking", "Waking", 5),
    _milestone("lucid", "Lucid", 10),
    _milestone("farsight", "Farsight", 15),
    _milestone("oracles_eye", "Oracle's Eye", 20),
    _milestone("luminous", "Luminous", 25),
    _milestone("architect_of_memory", "Architect of Memory", 30),
    _quest("keeper", "Keeper", "Kept a promise.", "Complete a quest.", 80, "kept", 1),
    _quest(
        "from_the_brink",
        "From the Brink",
        "Saved a promise that was slipping.",
        "Complete a quest that is drifting or cracking.",
        120,
        "rescues",
        1,
    ),
    _quest(
        "unbroken",
        "Unbroken",
        "Kept five promises running.",
        "Complete 5 quests in a row.",
        150,
        "best_streak",
        5,
    ),
    _quest(
        "relentless",
        "Relentless",
        "Kept ten promises running.",
        "Complete 10 quests in a row.",
        300,
        "best_streak",
        10,
    ),
    _quest("devoted", "Devoted", "Kept 25 promises.", "Complete 25 quests.", 400, "kept", 25),
    _explore("entangled", "Entangled", "pair", "Paired devices."),
    _explore("second_mind", "Second Mind", "mac", "Connected a second machine."),
    _explore("reach_beyond", "Reach Beyond", "cloud", "Had an answer from a remote model."),
    _explore("veiled", "Veiled", "incognito", "Went incognito."),
    _explore("hey_oracle", "Hey Oracle", "oracle_wake", "Woke the agent by voice."),
    _explore("face_to_name", "Face to Name", "dossier", "Opened a dossier."),
    _explore("total_recall", "Total Recall", "recall", "Had a recall answered."),
    _explore("dawn", "Dawn", "brief", "Read a brief."),
    _explore("timekeeper", "Timekeeper", "calendar", "Connected a calendar."),
    _explore("inner_circle", "Inner Circle", "contacts", "Connected contacts."),
    _explore("the_list", "The List", "reminders", "Connected reminders."),
    _explore("deep_focus", "Deep Focus", "focus", "Held a focus session."),
    _explore("rewind", "Rewind", "rewind", "Went back in time."),
    _explore("listen", "Listen", "hark", "Heard the agent call for attention."),
    _explore("local_mind", "Local Mind", "model", "Had an answer from a local model."),
    _explore("the_vault", "The Vault", "backup", "Made a backup."),
    _explore("well_read", "Well Read", "folder", "Took in a folder."),
)

ACHIEVEMENTS = {achievement.id: achievement for achievement in _ALL}
EXPLORE_EVENTS = tuple(each.measure for each in _ALL if each.category == "explore")


def name_of(id: str) -> str:
    """A ledger may hold an achievement that this version does not know."""
    return ACHIEVEMENTS[id].name if id in ACHIEVEMENTS else id
