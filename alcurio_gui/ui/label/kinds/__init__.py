"""A `Panel` for each kind of question, in a module named after the kind."""
