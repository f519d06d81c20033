"""Holding prose against the figures and the secrets."""
