"""The rules of the static check, a module for each area."""
