"""A full-screen terminal that is read a key at a time, and restored afterwards."""

import errno
import os
import select
import signal
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from prompt_toolkit.input import Input, create_input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import Output, create_output
from rich.console import Console
from rich.text import Text

# How long to wait for a key before looking at the window's size, and before taking a lone Escape for that key.
_POLL_SECONDS = 0.1
_NAMES: dict[str, str] = {
    Keys.PageUp: "page-up",
    Keys.PageDown: "page-down",
    Keys.Tab: "tab",
    Keys.ControlU: "clear",
    Keys.Enter: "enter",
    Keys.ControlJ: "enter",
    Keys.Backspace: "backspace",
}


class Keystroke(NamedTuple):
    # A character, or a word such as `up`. Empty if the screen is only to be drawn again.
    name: str = ""
    # What it adds to a line of text. A paste has text and no name, so that it can press no key.
    text: str = ""


class Terminal:
    def __init__(self, keyboard: Input, screen: Output) -> None:
        self._keyboard, self._screen = keyboard, screen
        self._console = Console(markup=False, highlight=False, emoji=False)
        self._pending: deque[KeyPress] = deque()
        self._drawn = self.size

    @property
    def size(self) -> os.terminal_size:
        columns, lines = os.get_terminal_size(sys.stdout.fileno())
        return os.terminal_size((columns or 80, lines or 24))

    def draw(self, lines: Sequence[Text]) -> None:
        self._drawn = self.size
        for row, line in enumerate(lines[: self._drawn.lines], 1):
            line.truncate(self._drawn.columns, overflow="ellipsis")
            with self._console.capture() as captured:
                self._console.print(line, soft_wrap=True, end="")
            self._screen.cursor_goto(row, 1)
            self._screen.erase_end_of_line()
            self._screen.write_raw(captured.get())
        self._screen.flush()

    def key(self) -> Keystroke:
        """Return the next key. Raise EOFError once the terminal is gone."""
        while not self._pending:
            if self._keyboard.closed:
                raise EOFError
            self._pending += self._keyboard.read_keys() if self._await_input() else self._keyboard.flush_keys()
            if not self._pending and self.size != self._drawn:
                return Keystroke()
        pressed = self._pending.popleft()
        if pressed.key in {Keys.ControlC, Keys.ControlD}:
            raise KeyboardInterrupt if pressed.key == Keys.ControlC else EOFError
        if pressed.key == Keys.BracketedPaste:
            return Keystroke(text=" ".join(pressed.data.split()))
        if isinstance(pressed.key, Keys):
            return Keystroke(_NAMES.get(pressed.key, pressed.key.value))
        return Keystroke(pressed.key, pressed.key if pressed.key.isprintable() else "")

    def _await_input(self) -> bool:
        if sys.platform == "win32":
            time.sleep(_POLL_SECONDS)
            return True
        return bool(select.select([self._keyboard.fileno()], [], [], _POLL_SECONDS)[0])


class _DumbTerminal(Terminal):
    """It cannot redraw, so it prints each screen below the last; or only the rows that changed, if they are few."""

    _shown: Sequence[str] = ()

    def draw(self, lines: Sequence[Text]) -> None:
        self._drawn = self.size
        rows = [line.plain.rstrip() for line in lines]
        if changed := [row for row in rows if row and row not in self._shown]:
            print(*(changed if len(changed) <= 2 else ["", *filter(None, rows)]), sep="\n", flush=True)
        self._shown = rows


@contextmanager
def _alternate_screen(screen: Output) -> Iterator[None]:
    screen.enter_alternate_screen()
    screen.hide_cursor()
    screen.disable_autowrap()
    screen.enable_bracketed_paste()
    try:
        yield
    finally:
        screen.disable_bracketed_paste()
        screen.enable_autowrap()
        screen.show_cursor()
        screen.quit_alternate_screen()
        with suppress(OSError):
            screen.flush()


@contextmanager
def full_screen() -> Iterator[Terminal]:
    keyboard, screen = create_input(), create_output()
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda number, _: sys.exit(128 + number))
    try:
        with ExitStack() as stack:
            stack.enter_context(keyboard.raw_mode())
            if not (is_dumb := os.environ.get("TERM") == "dumb"):
                stack.enter_context(_alternate_screen(screen))
            yield (_DumbTerminal if is_dumb else Terminal)(keyboard, screen)
    except OSError as error:
        raise (EOFError if error.errno == errno.EIO else error) from None
    finally:
        if not sys.stdout.isatty():
            # The terminal has hung up, and even the flush at exit would fail.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
