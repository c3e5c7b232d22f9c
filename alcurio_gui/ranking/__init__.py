"""Lotfian & Busso's preference learning, and active learning from pairs."""
