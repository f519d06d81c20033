"""The limits of quests."""

WATCHED_QUESTS = 1000
"""Open quests that mentions, alerts and the brief follow. Past that, the earliest due drop out."""

HEALINGS = 32
"""Latest tendings and mentions that count towards one quest's healing."""

MENTION_CHARS = 100_000
"""Characters at the start of an observation that are searched for mentions of quests."""

PROFILE_CHARS = 1024 * 1024
"""Characters in a saga.json."""
