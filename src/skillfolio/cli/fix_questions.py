"""Asking the owner about each risky repair."""

import select
import sys
from contextlib import suppress

from skillfolio.cli.asking import YES, ask, read_answer
from skillfolio.migration.repairs.plan import Item
from skillfolio.report.fix_screen import print_item
from skillfolio.report.screen import Screen

_QUESTION = "Make this repair? [y]es, [N]o, [q]uit asking: "
# Other programs often leave a pipe open with nothing to say.
_PIPE_PATIENCE_SECONDS = 3


class Questions:
    """On a terminal, or from piped answers, a line each. Once those end, the answer is no."""

    def __init__(self) -> None:
        self._screen = Screen(errors=True)
        self._is_open = sys.stdin is not None
        self._has_answered = False

    def __call__(self, item: Item) -> bool:
        if not self._is_open:
            return False
        answer = self._from_terminal(item) if sys.stdin.isatty() else self._from_pipe(item)
        self._is_open = answer not in {None, "q", "quit"}
        return answer in YES

    def _from_terminal(self, item: Item) -> str | None:
        print_item(item, self._screen)
        while True:
            if (answer := ask(_QUESTION)) in {None, "", *YES, "n", "no", "q", "quit"}:
                self._screen.line()
                return answer

    def _from_pipe(self, item: Item) -> str | None:
        # Windows cannot wait on a pipe with a limit.
        with suppress(OSError):
            if not self._has_answered and not select.select([sys.stdin], [], [], _PIPE_PATIENCE_SECONDS)[0]:
                return None
        self._has_answered = True
        if (answer := read_answer()) is not None:
            print_item(item, self._screen)
            self._screen.line(_QUESTION, "yes" if answer in YES else "no")
        return answer
