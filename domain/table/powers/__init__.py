"""Spells, features and actions as data, and the small engine that works them."""
