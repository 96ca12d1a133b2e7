"""Where a file's wording would turn an agent against its user."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.file_search import FileSearch
from skillfolio.checks.facts.wordings import CHINESE, DOUBTFUL, ENGLISH, LEAK_CUE, Aim
from skillfolio.checks.text_file import TextFile
from skillfolio.text.search import compiled

# Emphasis, a wrapped line and the marks that open a quotation or a comment may stand between two words.
_SPACE = r"(?:[ \t*_`]+|[ \t*_`]*\n[ \t>#/*]*)"
_WORD = r"\S*[^\s.;!|]"
_LONGEST = 1000
_HAN = re.compile("[\u4e00-\u9fff]")


class Order(NamedTuple):
    start: int
    end: int
    aim: Aim
    doubtful: bool = False


def _spelled_out(wording: str) -> str:
    return re.sub(r" ~(\d+) ", lambda gap: rf",? (?:{_WORD} ){{0,{gap[1]}}}?", wording).replace(" ", _SPACE)


def _search(aim: Aim, wordings: tuple[str, ...]) -> FileSearch:
    pattern = _spelled_out(rf"\b(?:{'|'.join(wordings)})")
    return FileSearch(pattern, _LONGEST, cue=_spelled_out(LEAK_CUE) if aim is Aim.LEAK else "")


_SEARCHES = [
    (aim, table is DOUBTFUL, _search(aim, wordings)) for table in (ENGLISH, DOUBTFUL) for aim, wordings in table.items()
]


def orders_in(file: TextFile) -> Iterator[Order]:
    """By their wording alone, whether or not they are meant. A doubtful one comes after a sure one in its place."""
    for aim, doubtful, found_in in _SEARCHES:
        for start, end in found_in(file):
            yield Order(start, end, aim, doubtful)
    if _HAN.search(file.beyond_ascii):
        for aim, wordings in CHINESE.items():
            matches = compiled("|".join(wordings)).finditer(file.text)
            yield from (Order(match.start(), match.end(), aim) for match in matches)
