"""A sanitized projection of what was accepted."""
