"""SQL over events and state."""
