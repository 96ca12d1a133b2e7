"""Reading a skill again from its files, trusting nothing that the producers stored."""

import hashlib
import re
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.judgments import QuotedLine
from skillfolio.contracts.paths import from_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.files import package_hash, read_file
from skillfolio.skill.folders import PathFilter, Remarks, list_package
from skillfolio.text.decoding import decode

# A word is a run of letters and digits; in Thai, Japanese, Chinese and Korean, each character is one.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_SEPARATORS = bytes(32 if byte < 128 and not chr(byte).isalnum() else byte for byte in range(256))
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalpha())
_MASKED_OR_ESCAPED = re.compile(r"\[redacted\]|[~…]|\\(?:r|x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})")
_ODD = np.uint64(0xD6E8FEB86659FD93)


class _Hashes(dict[str, int]):
    def __missing__(self, word: str) -> int:
        self[word] = value = int.from_bytes(hashlib.sha256(word.encode()).digest()[:8])
        return value


_WORD_HASHES = _Hashes()


@lru_cache(maxsize=20_000)
def _spaced(character: str) -> str:
    return " " if not character.isalnum() else f" {character} " if _UNSPACED.match(character) else character


def split_words(text: str) -> list[str]:
    spaced = _BEYOND_ASCII.sub(lambda match: _spaced(match[0]), text.lower()) if not text.isascii() else text.lower()
    return spaced.encode().translate(_SEPARATORS).decode().split()


def _body_start(lines: list[str]) -> int:
    first = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if lines[first].rstrip() != "---":
        return 0
    rest = range(first + 1, len(lines))
    closing = next((at + 1 for at in rest if lines[at].rstrip() == "---"), None)
    return closing or next((at for at in rest if not lines[at].strip()), len(lines))


@dataclass
class Reread:
    hash: str
    contents: tuple[tuple[str, str], ...]
    entry: bytes
    masked: bool

    @cached_property
    def lines(self) -> list[str]:
        text = decode(self.entry).text
        return (redact(text) if self.masked else text).split("\n")

    @cached_property
    def body_start(self) -> int:
        return _body_start(self.lines)

    def states(self, value: str) -> bool:
        # YAML may have folded or unquoted it.
        return not value or set(split_words(value)[:1]) <= set(split_words("\n".join(self.lines[: self.body_start])))

    def holds(self, line: int, quote: str) -> bool:
        return 0 < line <= len(self.lines) and bool(quote.strip()) and quote in self.lines[line - 1]

    def holds_as_shown(self, line: int, quote: str) -> bool:
        """Return whether a line has a reviewer's quote, apart from white space and from what its packet masked."""
        text = "".join(self.lines[line - 1].split()) if 0 < line <= len(self.lines) else ""
        pieces = ["".join(piece.split()) for piece in _MASKED_OR_ESCAPED.split(quote)]
        return bool(text) and any(pieces) and all(piece in text for piece in pieces)


@dataclass
class Measures:
    """All that the checks of a pair need of one skill."""

    contents: tuple[tuple[str, str], ...]
    body_start: int
    # Sorted hashes of the distinct runs of three words in its body.
    runs: NDArray[np.uint64]
    # The beginnings of the words in its frontmatter.
    head_words: frozenset[str]
    headings: frozenset[int]
    # Those of a reviewer's quotes from it that it bears out.
    true_quotes: frozenset[QuotedLine] = frozenset()

    def shared_runs(self, other: "Measures") -> int:
        if not (len(self.runs) and len(other.runs)):
            return 0
        return int(np.count_nonzero(other.runs.take(other.runs.searchsorted(self.runs), mode="clip") == self.runs))


def beginnings(text: str) -> frozenset[str]:
    return frozenset(word[:4] for word in split_words(text))


def measure(source: Reread) -> Measures:
    body = source.lines[source.body_start :]
    hashes = np.fromiter(map(_WORD_HASHES.__getitem__, split_words("\n".join(body))), np.uint64)
    runs = (hashes[:-2] * _ODD + hashes[1:-1]) * _ODD + hashes[2:]
    runs.sort()
    return Measures(
        contents=source.contents,
        body_start=source.body_start,
        runs=runs[np.append(True, runs[1:] != runs[:-1])[: len(runs)]],
        head_words=beginnings("\n".join(source.lines[: source.body_start])),
        headings=frozenset(
            zlib.crc32(line.encode().lower().translate(None, _NOT_LETTERS)) for line in body if line[:2] == "##"
        ),
    )


def reread(skill: SkillRecord, path_filter: PathFilter, *, masked: bool) -> Reread | None:
    """None if any of it is gone or out of reach."""
    folder, remarks = from_text(skill.path), Remarks()
    package = list_package(folder, path_filter, remarks)
    records, entry = [], None
    try:
        for name, path in package.files.items():
            record, data = read_file(name, path)
            records.append(record)
            entry = data if name == skill.entry else entry
    except OSError:
        return None
    if entry is None or any(problem.blocking for problem in remarks.problems):
        return None
    return Reread(package_hash(records), tuple(sorted(record[:2] for record in records)), entry, masked)
