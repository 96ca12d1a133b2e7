"""Carrying a decision out: a plan, its trials, and its application."""
