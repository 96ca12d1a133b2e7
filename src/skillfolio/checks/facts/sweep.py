"""One pass over a file tells which of the facts' patterns it holds, so that most files are read only once."""

from collections.abc import Callable, Iterable, Iterator

from skillfolio.checks.text_file import TextFile
from skillfolio.text.search import Span, pattern_set, spans

Search = Callable[[TextFile], Iterable[Span]]

_WINDOW = 8000
_MOST_ON_A_LINE = 100

_PATTERNS: list[str] = []


def _present(file: TextFile) -> list[int]:
    # A module that is imported late adds its patterns late, so the answer is kept under their number.
    key = (_present, len(_PATTERNS))
    if key not in file.facts:
        file.facts[key] = pattern_set(tuple(_PATTERNS))(file.lowered)
    present: list[int] = file.facts[key]
    return present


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


def _spans_in(file: TextFile, pattern: str, longest: int | None) -> Iterator[Span]:
    if longest is None:
        return spans(pattern, file.lowered)
    return _first_on_each_line(_by_windows(pattern, file.lowered, longest), file.lowered)


def seek(pattern: str, longest: int | None = None, cue: str = "") -> Search:
    """A search of `TextFile.lowered` that shares the pass.

    A pattern with open-ended gaps gives its `longest` match, and then gets only the first hundred on any line.
    One that stays undecided over much text multiplies the states of the pass, so a `cue` that any match holds
    stands in for it there.
    """
    index = len(_PATTERNS)
    _PATTERNS.append(cue or pattern)
    return lambda file: _spans_in(file, pattern, longest) if index in _present(file) else ()


def seek_apart(pattern: str, longest: int) -> Search:
    """For such a pattern that has no cue. A pass of its own costs less than the states that it would add."""
    return lambda file: _spans_in(file, pattern, longest) if pattern_set((pattern,))(file.lowered) else ()
