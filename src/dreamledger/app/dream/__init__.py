"""What joins dreams to the rest."""
