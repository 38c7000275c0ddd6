"""Stored records, verdicts and the collector."""
