"""Dice: their notation, their fair faces, and rolling them."""
