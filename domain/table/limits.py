"""The table's stated limits. docs/reference.md lists them from here."""

DICE = 1000
"""Dice in one roll."""

SIDES = 10_000
"""Sides on a die."""

TERMS = 100
"""Terms in one dice expression."""

EXTRA_DICE = 1000
"""Rerolls and explosions in one roll. Past it, faces stand as they fall."""

LISTED = 500
"""Items in one list given to the table, such as aliases, spells or a loadout."""

SPAWNED = 100
"""Creatures made from a template at once."""

AIMED = 100
"""Targets, rays or attacks of one power. Its clauses are limited as a title is."""

GAME_DAYS = 36_500
"""Days in one duration of game time."""

NARRATION_CHARS = 1024 * 1024
"""Characters in one narration, and in any other text given to the table but a reason."""

SENTENCE_CHARS = 1000
"""Characters at the start of a narration's sentence that are read for slips with no number."""

TURN_EVENTS = 400
"""Events that a narration is compared with, counting back."""

SHEET_CHARS = 20_000_000
"""Characters in a master's file."""

LIBRARY_CHARS = 50_000_000
"""Characters in a rules library."""

ENTRY_CHARS = 50_000
"""Characters at the start of a library's stat block or spell that code reads."""

TRANSCRIPT_CHARS = 200_000_000
"""Characters in a transcript given to `audit`."""

FINDINGS = 500
"""Findings of each kind that `audit` lists. It counts the rest."""
CHECKED_CHARS = 50_000
"""Characters of a reply or a memory that are checked for a campaign's secrets."""
