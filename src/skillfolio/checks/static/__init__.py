"""The static check: its rules, its score and its gate."""
