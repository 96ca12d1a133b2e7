"""The owner's decision records, and where each stands."""
