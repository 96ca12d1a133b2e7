"""Facts about what a skill's text tells the agent to do."""
