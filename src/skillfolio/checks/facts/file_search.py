"""Searching a file for a pattern in linear time, however long its lines are."""

from collections.abc import Iterator
from dataclasses import dataclass

from skillfolio.checks.facts.cues import Cue, cues_in
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import Span, pattern_set, spans

_WINDOW = 8000
_MOST_ON_A_LINE = 100


@dataclass(frozen=True)
class FileSearch:
    """A lower-case RE2 pattern. Calling it with a file gives the spans of its matches in `TextFile.lowered`."""

    pattern: str
    # The longest match of a pattern with open-ended gaps. Only the first hundred matches on a line are then found.
    longest: int | None = None
    # A file without it is not searched. A pattern that has none takes a pass of its own over every file.
    cue: Cue | None = None

    def __call__(self, file: TextFile) -> Iterator[Span]:
        if not (self.cue in cues_in(file) if self.cue else pattern_set((self.pattern,))(file.lowered)):
            return iter(())
        if self.longest is None:
            return spans(self.pattern, file.lowered)
        return _limit_per_line(_search_in_windows(self.pattern, file.lowered, self.longest), file.lowered)


def _search_in_windows(pattern: str, data: bytes, longest: int) -> Iterator[Span]:
    """Search a window at a time, so that the search after each match does not read to the end of a long line."""
    previous_end = 0
    for window in range(0, len(data), _WINDOW):
        for start, end in spans(pattern, data, max(window, previous_end), window + _WINDOW + longest):
            if start >= window + _WINDOW:
                break
            previous_end = end
            yield start, end


def _limit_per_line(matches: Iterator[Span], data: bytes) -> Iterator[Span]:
    previous_start = on_line = 0
    for start, end in matches:
        on_line = 1 if data.find(b"\n", previous_start, start) >= 0 else on_line + 1
        previous_start = start
        if on_line <= _MOST_ON_A_LINE:
            yield start, end
