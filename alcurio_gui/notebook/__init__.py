"""What notebooks and scripts call, and results that show themselves there."""
