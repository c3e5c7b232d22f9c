"""Models, measures and projections, on plain arrays."""
