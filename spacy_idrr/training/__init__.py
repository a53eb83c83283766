"""Example readers, losses and word vectors for `spacy train`."""
