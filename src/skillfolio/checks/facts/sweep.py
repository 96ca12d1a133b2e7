"""One pass over a file tells which of the facts' patterns it holds, so that most files are read only once."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from skillfolio.checks.text_file import TextFile
from skillfolio.text.search import Span, pattern_set, spans

_WINDOW = 8000
_MOST_ON_A_LINE = 100
_ASCII = bytes(range(128))


class _Swept(NamedTuple):
    sought: int
    present: list[int]
    beyond_ascii: str


_PATTERNS: list[str] = []
_SWEPT: WeakKeyDictionary[TextFile, _Swept] = WeakKeyDictionary()


def _sweep(file: TextFile) -> _Swept:
    swept = _SWEPT.get(file)
    # A module that is imported late adds its patterns late.
    if swept is None or swept.sought != len(_PATTERNS):
        rest = "" if file.text.isascii() else file.text.encode(errors="replace").translate(None, _ASCII).decode()
        swept = _SWEPT[file] = _Swept(len(_PATTERNS), pattern_set(tuple(_PATTERNS))(file.lowered), "".join(set(rest)))
    return swept


def beyond_ascii(file: TextFile) -> str:
    """The other characters that it holds, each once."""
    return _sweep(file).beyond_ascii


def _by_windows(pattern: str, data: bytes, longest: int) -> Iterator[Span]:
    """A search that starts again after each match could otherwise read to the end of a long line each time."""
    done = 0
    for first in range(0, len(data), _WINDOW):
        for start, done_now in spans(pattern, data, max(first, done), first + _WINDOW + longest):
            if start >= first + _WINDOW:
                break
            done = done_now
            yield start, done


def _first_on_each_line(found: Iterator[Span], data: bytes) -> Iterator[Span]:
    previous = on_line = 0
    for start, end in found:
        on_line = 1 if data.find(b"\n", previous, start) >= 0 else on_line + 1
        previous = start
        if on_line <= _MOST_ON_A_LINE:
            yield start, end


def seek(pattern: str, longest: int | None = None, cue: str = "") -> Callable[[TextFile], Iterator[Span]]:
    """A search of `TextFile.lowered` that shares the pass.

    A pattern with open-ended gaps gives its `longest` match, and then gets only the first hundred on any line.
    One that stays undecided over much text multiplies the states of the pass, so a `cue` that any match holds
    stands in for it there.
    """
    index = len(_PATTERNS)
    _PATTERNS.append(cue or pattern)

    def found_in(file: TextFile) -> Iterator[Span]:
        if index not in _sweep(file).present:
            return iter(())
        if longest is None:
            return spans(pattern, file.lowered)
        return _first_on_each_line(_by_windows(pattern, file.lowered, longest), file.lowered)

    return found_in
