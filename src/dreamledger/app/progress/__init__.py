"""Where quests and badges meet the other domains."""
