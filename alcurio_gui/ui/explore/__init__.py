"""The Explore workspace: one run, step by step."""
