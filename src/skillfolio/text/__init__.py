"""Words, weights and redaction."""
