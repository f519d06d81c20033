"""The index of sessions, the files made from them, and traces."""
