"""Asking the owner yes or no, a line at a time."""

import sys

YES = frozenset({"y", "yes"})


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def read_answer() -> str | None:
    """None once the input has ended."""
    try:
        line = sys.stdin.buffer.readline()
    except OSError:
        # nohup leaves a standard input that is open only for writing.
        return None
    return line.decode("utf-8-sig", "replace").strip().lower() if line else None


def ask(question: str) -> str | None:
    print(question, end="", file=sys.stderr, flush=True)
    return read_answer()
