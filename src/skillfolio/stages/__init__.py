"""The workers. Each is its own process and speaks only through artifacts."""
