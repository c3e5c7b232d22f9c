"""Whole recordings: their timeline, and their ranking."""
