"""What joins trees to the rest."""
