"""Read models of the table."""
