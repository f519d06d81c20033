"""The record, its chain and its catalog, and the words that every domain shares."""
