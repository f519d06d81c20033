"""The pass that proposes changes to a tree."""
