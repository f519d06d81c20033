"""Read models of sagas."""
