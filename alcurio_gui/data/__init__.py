"""Data sets, and how one becomes a task to learn: its split, margin and prepared features."""
