"""Active learning: set-ups, strategies, zones and runs."""
