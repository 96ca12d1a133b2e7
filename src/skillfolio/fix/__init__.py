"""Repairs. Each works on text in memory; only the transaction writes."""
