"""How often skills were used, from the agents' own logs. references/usage.md gives the shapes and their sources."""
