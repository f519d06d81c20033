"""What an agent observes and recalls."""
