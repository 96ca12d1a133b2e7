"""What can be observed in a skill, a module a fact. No fact knows a code, a severity or a score."""
