"""Pure read models: events in, state and views out."""
