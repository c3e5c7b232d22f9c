"""Annotation files: timed tiers of words, speakers and labels, which become turns."""
