"""The similarity stage: which pairs of skills are worth judging."""
