"""Lifecycle metadata and mirror parity."""
