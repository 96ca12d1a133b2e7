"""The orchestrator: scope, run, acceptance, journal and history."""
