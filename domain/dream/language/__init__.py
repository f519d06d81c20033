"""Rules about English that need no model: what a turn states, and how two statements relate."""
