"""Read models of quests and progress."""
