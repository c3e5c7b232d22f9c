"""The Rank workspace."""
