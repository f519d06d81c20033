"""Indexes for recall."""
