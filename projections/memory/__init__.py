"""Read models of memory."""
