"""References to a skill that a plan removes or renames."""
