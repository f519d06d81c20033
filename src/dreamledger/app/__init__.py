"""The operation table and the one way to run it."""
