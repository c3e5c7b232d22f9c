"""Lessons and presentations: one run in large type, with only the controls in play."""
