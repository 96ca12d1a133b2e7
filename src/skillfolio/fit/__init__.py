"""`skillfolio fit`: make each agent's list of skills fit its budget, with the agent's own switches."""
