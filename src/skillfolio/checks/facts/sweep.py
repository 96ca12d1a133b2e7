"""One pass over a file tells which of the facts' patterns it holds, so that most files are read only once."""

from collections.abc import Callable, Iterator
from itertools import groupby, islice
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
        swept = _SWEPT[file] = _Swept(len(_PATTERNS), pattern_set(tuple(_PATTERNS))(file.lowered), rest)
    return swept


def beyond_ascii(file: TextFile) -> str:
    """Its other characters, in order."""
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


def seek(pattern: str, longest: int | None = None) -> Callable[[TextFile], Iterator[Span]]:
    """A search of `TextFile.lowered` that shares the pass.

    A pattern with open-ended gaps gives its `longest` match, and then gets only the first hundred on any line.
    """
    index = len(_PATTERNS)
    _PATTERNS.append(pattern)

    def found_in(file: TextFile) -> Iterator[Span]:
        if index not in _sweep(file).present:
            return iter(())
        if longest is None:
            return spans(pattern, file.lowered)
        by_line = groupby(_by_windows(pattern, file.lowered, longest), key=lambda span: file.line_at(span[0]))
        return (span for _, on_line in by_line for span in islice(on_line, _MOST_ON_A_LINE))

    return found_in
