"""The limits of trees."""

NAME_CHARS = 500
"""Characters in the name of a tree or a node."""

PASSES = 5
"""Passes of a dream's cleanup, and of its drain."""

CHANGES_PER_PASS = 100
"""Changes in one pass of cleanup. The next dream does the rest."""

DRAINED = 500
"""Ideas that one dream drains. The next dream does the rest."""

ATTEMPTS = 3
"""Failures to place an idea, after which it is escalated."""

GRACE_DAYS = 3
"""Days for which a dream leaves alone what a person did."""

READ_CHARS = 20_000
"""Characters of a note that placement, search and summaries read. Recall reads them all."""

FOLDER_DEPTH = 64
"""Levels of folders that a tree is imported from or exported to. A tree itself has no limit."""

SYNCS_KEPT = 20
"""Syncs of a tree that can be undone, latest first."""
