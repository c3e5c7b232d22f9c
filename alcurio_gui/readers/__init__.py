"""Tables, folders of recordings and corpora, each read into a `Dataset`."""
