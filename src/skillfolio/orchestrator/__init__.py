"""The run: its plan, its journal, and the acceptance of what workers produce."""
