"""Time `review` on a pseudo-terminal, for speed.py: to its first card, and from a key to the next card."""

import os
import select
import subprocess
import sys
import termios
import time
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from skillfolio.contracts.analysis import ProposalKind

# The key that is pressed on each card in turn. An acceptance may first need a keeper, so the first is picked.
KEYS = ("s", "d", "r", "1a")
MOST_CARDS = 20
_LAST_LINE = b"help"
_PATIENCE_SECONDS = 60


def time_review(home: Path, env: Mapping[str, str], cards: int) -> tuple[float, list[float]]:
    """Return the seconds to the first card, and to each later one. The answers are recorded in the workbench."""
    keyboard, line = os.openpty()
    termios.tcsetwinsize(line, (40, 120))
    # Naming the kinds leaves the alerts out.
    kinds = [f"--kind={kind}" for kind in get_args(ProposalKind)]
    command = [sys.executable, "-P", "-m", "skillfolio", "review", "--owner", "tester", *kinds]
    streams = {"stdin": line, "stdout": line, "stderr": line}
    process = subprocess.Popen(command, cwd=home, env={**env, "TERM": "xterm"}, **streams)
    os.close(line)
    try:
        first = _seconds_to_card(1, "", keyboard)
        numbers = range(2, min(MOST_CARDS, cards) + 1)
        return first, [_seconds_to_card(number, KEYS[(number - 2) % len(KEYS)], keyboard) for number in numbers]
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)


def _seconds_to_card(number: int, keys: str, keyboard: int) -> float:
    began, drawn, header = time.perf_counter(), b"", b"m%d of " % number
    os.write(keyboard, keys.encode())
    while _LAST_LINE not in drawn.partition(header)[2]:
        if not select.select([keyboard], [], [], _PATIENCE_SECONDS)[0]:
            raise TimeoutError(f"`review` did not show card {number}: {drawn[-2000:]!r}")
        drawn += os.read(keyboard, 1 << 16)
        if keys not in {"", "s"} and b"Not done" in drawn:
            return _seconds_to_card(number, "s", keyboard)
    return time.perf_counter() - began
