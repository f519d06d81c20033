"""Read-only work on history."""
