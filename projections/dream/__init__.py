"""Read models of dreams."""
