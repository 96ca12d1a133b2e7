"""What a skill would add to the portfolio, before it is installed."""
