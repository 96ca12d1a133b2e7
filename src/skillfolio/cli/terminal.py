"""A whole terminal, read a key at a time, and given back as it was."""

import codecs
import errno
import os
import re
import select
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import typer
from rich.console import Console
from rich.text import Text

# The other screen, no cursor, no wrapping, and pasted text marked as such.
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h", "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l"
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_SEQUENCE = re.compile(r"\x1b(?:\[\[?[0-?]*[ -/]*[@-~]|O.|[^\[O\x1b])")
_SEQUENCE_SECONDS, _RESIZE_SECONDS = 0.05, 0.25
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_WINDOWS_KEYS = {"H": "up", "P": "down", "M": "right", "K": "left", "I": "page-up", "Q": "page-down"}
_NAMES = {
    **{f"\x1b{lead}{letter}": name for lead in "[O" for letter, name in _ARROWS.items()},
    **{lead + letter: name for lead in "\x00\xe0" for letter, name in _WINDOWS_KEYS.items()},
    "\x1b[5~": "page-up",
    "\x1b[6~": "page-down",
    "\x1b": "escape",
    "\t": "tab",
    "\x15": "clear",
    "\r": "enter",
    "\n": "enter",
    "\x7f": "backspace",
    "\x08": "backspace",
}


class Key(NamedTuple):
    # A character, or a word such as `up`. Empty if the screen is only to be drawn again.
    name: str = ""
    # What it adds to a line of text. A paste has text and no name, so that it can press no key.
    text: str = ""


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


class Terminal:
    def __init__(self) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False)
        self._decoder = codecs.getincrementaldecoder(sys.stdin.encoding)("ignore")
        self._pending = ""
        self._drawn = self.size

    @property
    def size(self) -> os.terminal_size:
        columns, lines = os.get_terminal_size(sys.stdout.fileno())
        return os.terminal_size((columns or 80, lines or 24))

    def draw(self, lines: Sequence[Text]) -> None:
        self._drawn = self.size
        rows = []
        for line in lines[: self._drawn.lines]:
            line.truncate(self._drawn.columns, overflow="ellipsis")
            with self._console.capture() as captured:
                self._console.print(line, soft_wrap=True, end="")
            rows.append(f"\x1b[2K{captured.get()}")
        _write("\x1b[H" + "\n".join(rows))

    def key(self) -> Key:
        """EOFError once the terminal is gone."""
        if sys.platform == "win32":
            return _named(typer.getchar())
        while not (self._pending or self._read(_RESIZE_SECONDS)):
            if self.size != self._drawn:
                return Key()
        while self._pending[0] == "\x1b" and not _SEQUENCE.match(self._pending) and self._read(_SEQUENCE_SECONDS):
            pass
        sequence = _SEQUENCE.match(self._pending)
        pressed = sequence[0] if sequence else self._pending[0]
        self._pending = self._pending[len(pressed) :]
        if pressed == "\x04":
            raise EOFError
        if pressed != _PASTE_START:
            return _named(pressed)
        while _PASTE_END not in self._pending and self._read(1):
            pass
        pasted, _, self._pending = self._pending.partition(_PASTE_END)
        return Key(text=" ".join(pasted.split()))

    def _read(self, seconds: float) -> bool:
        if not select.select([sys.stdin], [], [], seconds)[0]:
            return False
        if not (data := os.read(sys.stdin.fileno(), 4096)):
            raise EOFError
        self._pending += self._decoder.decode(data)
        return bool(self._pending)


class _DumbTerminal(Terminal):
    """It cannot redraw, so it prints each screen below the last; or only the rows that changed, if they are few."""

    _shown: Sequence[str] = ()

    def draw(self, lines: Sequence[Text]) -> None:
        self._drawn = self.size
        rows = [line.plain.rstrip() for line in lines]
        changed = [row for row in rows if row and row not in self._shown]
        if changed:
            _write("".join(f"{row}\n" for row in (changed if len(changed) <= 2 else ["", *filter(None, rows)])))
        self._shown = rows


def _named(pressed: str) -> Key:
    return Key(_NAMES.get(pressed, pressed), pressed if len(pressed) == 1 and pressed.isprintable() else "")


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


@contextmanager
def _single_keys() -> Iterator[None]:
    """Keys that were typed ahead are kept, which reading one raw key at a time would drop."""
    if sys.platform == "win32":
        yield
        return
    import termios

    before, mode = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    mode[3] &= ~(termios.ECHO | termios.ICANON)
    mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
    # Suspended, or ended with a core dump, it would leave the shell on the other screen.
    mode[6][termios.VSUSP] = mode[6][termios.VQUIT] = os.fpathconf(sys.stdin.fileno(), "PC_VDISABLE")
    signal.signal(signal.SIGHUP, _hang_up)
    try:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, mode)
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


def _leave() -> None:
    try:
        _write(_LEAVE)
    except OSError:
        _write_nowhere()


def _write_nowhere() -> None:
    """Once the terminal is gone, even the flush at exit would fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _hang_up(number: int, _: object) -> None:
    if not sys.stdout.isatty():
        _write_nowhere()
    sys.exit(128 + number)


@contextmanager
def whole_terminal() -> Iterator[Terminal]:
    with ExitStack() as stack:
        stack.enter_context(_single_keys())
        if not (dumb := os.environ.get("TERM") == "dumb"):
            stack.callback(_leave)
            _write(_ENTER)
        try:
            yield _DumbTerminal() if dumb else Terminal()
        except OSError as error:
            raise (EOFError if error.errno == errno.EIO else error) from None
