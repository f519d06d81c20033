"""Pure rules. Each domain reads in one order: events, state, commands."""
