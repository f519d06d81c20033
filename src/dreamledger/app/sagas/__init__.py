"""What joins sagas to the rest."""
