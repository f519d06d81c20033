"""The limits of sagas."""

STEPS = 50_000
"""Lines in a run's log, or critiques of it. Of a longer session, the latest so many events."""

RUN_CHARS = 16 * 1024 * 1024
"""Characters in a run's log and critiques together."""

COMMANDS = 1000
"""Commands in one saga."""

CRITIQUES = 20
"""Distinct critiques, the latest, that one saga tells and makes lessons of."""

LINE_CHARS = 2000
"""Characters of a critique that a saga keeps, or in a line that a model writes."""

CITED = 20
"""Events that one line of a saga cites."""

LESSONS = 2000
"""Lessons, the latest, that a brief chooses among. Recall reaches them all."""

EPISODES = 20
"""Errors, the latest, that the saga of one session tells."""

CAUSES = 5
"""Errors, the first, that the saga of one program's output tells."""

KEPT_FAILING = 3
"""Times that an error which was never fixed must come, for a session to have kept failing."""

PLACES = 8
"""Source files by which a lesson knows its error from a like one elsewhere."""
