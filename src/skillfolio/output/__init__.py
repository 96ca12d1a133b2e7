"""The console, JSON documents and escaping."""
