"""Readers that turn PDTB-style corpora into one record type, and then into DocBins."""
