"""Consolidation: what a dream may promote, merge, supersede and archive."""
