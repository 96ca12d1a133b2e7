"""The release gates. Each yields its faults, and passes if it has none."""
