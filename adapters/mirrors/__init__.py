"""Copies of the upper layers in other tools' files."""
