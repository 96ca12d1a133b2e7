"""A second opinion from a program that the owner names."""
