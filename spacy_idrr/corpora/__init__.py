"""Corpora in PDTB-style formats: files -> Documents -> splits -> DocBins."""

from .document import Corpus, Document, Tally
from .formats import FORMATS, read_corpus

__all__ = ["FORMATS", "Corpus", "Document", "Tally", "read_corpus"]
