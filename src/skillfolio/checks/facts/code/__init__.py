"""Facts about scripts, from their syntax trees."""
