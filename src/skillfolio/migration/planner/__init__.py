"""From a decision to a plan."""
