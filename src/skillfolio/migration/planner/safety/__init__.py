"""What a plan would lose or break."""
