"""Data sets: where they come from, and how they become a task to learn."""
