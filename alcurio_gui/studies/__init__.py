"""Many runs at once: comparisons, their workers and their statistics."""
