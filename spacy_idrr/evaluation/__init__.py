"""Scores a pipeline on a converted corpus, as the field does."""

from .report import Report, evaluate_corpus

__all__ = ["Report", "evaluate_corpus"]
