"""Audit a portfolio of agent skills."""

__version__ = "0.3.0"
