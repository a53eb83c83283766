"""The steps that build the packaged weights. Run with `python -m spacy_idrr.recipe`."""
