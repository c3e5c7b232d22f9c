"""Choosing and reading a data set."""
