"""A second opinion from a program that the owner names. Nothing that decides may import this."""
