"""The writes of each kind of plan."""
