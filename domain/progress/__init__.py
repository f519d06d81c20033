"""Quests, experience and achievements."""
