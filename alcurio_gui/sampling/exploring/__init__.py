"""A run as it is looked at: its steps, their maps and sentences, and the controller."""
