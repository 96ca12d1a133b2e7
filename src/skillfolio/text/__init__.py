"""Words, weights and searches."""
