"""What can be observed in a skill. No fact knows a rule's code, severity or score."""
