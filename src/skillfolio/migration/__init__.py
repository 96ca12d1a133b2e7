"""Backups, and the only code that writes in a skills root."""
