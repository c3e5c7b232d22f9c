"""Public corpora: how to recognise them, and where to get them."""
