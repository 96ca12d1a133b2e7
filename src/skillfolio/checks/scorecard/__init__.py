"""The scorecard of seven dimensions."""
