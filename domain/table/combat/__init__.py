"""What creatures do and suffer: checks, attacks, damage, spells, rests and rulings."""
