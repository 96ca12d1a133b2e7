"""The check of a plan against the disk. It runs as its own process, and imports nothing of the planner."""
