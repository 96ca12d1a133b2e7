"""The relation of each candidate pair, maturity signals, and proposals."""
