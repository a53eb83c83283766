"""Implicit discourse relation recognition for spaCy."""
