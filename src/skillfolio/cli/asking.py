"""Asking the owner yes or no, a line at a time."""

import sys

YES = frozenset({"y", "yes"})


def read_answer() -> str | None:
    """None once the input has ended."""
    line = sys.stdin.buffer.readline()
    return line.decode("utf-8-sig", "replace").strip().lower() if line else None


def ask(question: str) -> str | None:
    print(question, end="", file=sys.stderr, flush=True)
    return read_answer()
