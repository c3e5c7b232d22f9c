"""Active learning: set-ups, strategies, zones, runs and their steps."""
