"""Looking back: the log, replay, why, bisect and SQL."""
