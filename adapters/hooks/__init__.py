"""What a harness calls as a session goes on."""
