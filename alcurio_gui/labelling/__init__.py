"""A person as the oracle: their answers, their runs, and how good the result is."""
