"""One skill package on disk."""
