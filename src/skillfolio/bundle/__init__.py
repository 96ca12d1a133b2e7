"""skillfolio itself, as an agent skill."""
