"""Searches by RE2, which take linear time whatever the pattern, and read a portfolio in a tenth of a second."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import re2

Span = tuple[int, int]

# Room for the states of a pattern with gaps in it. Past the limit RE2 falls back on a slower search.
_MEMORY = 64 << 20


def one_byte_each(text: str) -> bytes:
    """The text with a question mark for what is not ASCII, so that offsets hold."""
    return text.encode("ascii", "replace")


def _options(one_byte: bool) -> Any:
    options = re2.Options()
    options.max_mem, options.log_errors = _MEMORY, False
    if one_byte:
        options.encoding = re2.Options.Encoding.LATIN1
    return options


@cache
def compiled(pattern: str | bytes) -> Any:
    return re2.compile(pattern, _options(isinstance(pattern, bytes)))


@cache
def pattern_set(patterns: tuple[str, ...]) -> Callable[[bytes], list[int]]:
    """Tells in one pass which of them, by index, are in text of one byte a character."""
    together = re2.Set.SearchSet(_options(one_byte=True))
    for pattern in patterns:
        together.Add(pattern.encode())
    together.Compile()
    return lambda data: together.Match(data) or []


def spans(pattern: str, data: bytes, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Where a pattern is in text of one byte a character. It is compiled when first used."""
    return (match.span() for match in compiled(pattern.encode()).finditer(data, start, end))


def has(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text.encode(errors="replace")) is not None
