"""Alcurio: see, steer and compare active learning on speech emotion."""
