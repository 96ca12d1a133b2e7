"""An independent check of every claim against the files themselves."""
