"""Torch networks that score argument pairs, and the thinc glue that registers them."""
