"""Views of results, for terminals and for scripts."""
