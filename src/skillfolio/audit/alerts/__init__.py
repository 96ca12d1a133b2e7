"""Alerts: finding them in a run's changes, verifying them, and carrying them until they are gone or answered."""
