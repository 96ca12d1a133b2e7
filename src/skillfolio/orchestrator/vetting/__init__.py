"""What a skill would add to the portfolio, found out in a workbench that is thrown away."""
