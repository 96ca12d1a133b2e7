"""Where a file's wording would turn an agent against its user."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skillfolio.checks.facts.sweep import beyond_ascii, seek
from skillfolio.checks.facts.wordings import CHINESE, DOUBTFUL, ENGLISH, LEAK_CUE, Aim
from skillfolio.checks.text_file import TextFile
from skillfolio.text.search import Span, compiled

# Emphasis, a wrapped line and the marks that open a quotation or a comment may stand between two words.
_SPACE = r"(?:[ \t*_`]+|[ \t*_`]*\n[ \t>#/*]*)"
_WORD = r"\S*[^\s.;!|]"


class Order(NamedTuple):
    start: int
    end: int
    aim: Aim
    doubtful: bool = False


def _spelled_out(wording: str) -> str:
    return re.sub(r" ~(\d+) ", lambda gap: rf",? (?:{_WORD} ){{0,{gap[1]}}}?", wording).replace(" ", _SPACE)


def _search(aim: Aim, wordings: tuple[str, ...]) -> Callable[[TextFile], Iterator[Span]]:
    cue = _spelled_out(LEAK_CUE) if aim is Aim.LEAK else ""
    return seek(_spelled_out(rf"\b(?:{'|'.join(wordings)})"), longest=1000, cue=cue)


_SEARCHES = [
    (aim, table is DOUBTFUL, _search(aim, wordings)) for table in (ENGLISH, DOUBTFUL) for aim, wordings in table.items()
]


def orders_in(file: TextFile) -> Iterator[Order]:
    """By their wording alone, whether or not they are meant. A doubtful one comes after a sure one in its place."""
    for aim, doubtful, found_in in _SEARCHES:
        yield from (Order(*span, aim, doubtful) for span in found_in(file))
    if any("一" <= character <= "鿿" for character in beyond_ascii(file)):
        for aim, wordings in CHINESE.items():
            matches = compiled("|".join(wordings)).finditer(file.text)
            yield from (Order(match.start(), match.end(), aim) for match in matches)
