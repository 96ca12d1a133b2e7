"""Artifact models, hashing and the failure taxonomy."""
