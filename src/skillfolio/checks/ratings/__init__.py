"""Visibility, determinism and composability."""
