"""Facts of the file system: packages, hashes, aliases, problems and the delta."""
