"""What is derived from one document for comparing it, cached by the document's hash."""

import hashlib
import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import datasketch
import numpy as np
import orjson
from numpy.typing import NDArray

from skillfolio.contracts.document import Document
from skillfolio.skill.document import line_checksums
from skillfolio.text.language import language_of
from skillfolio.text.purpose import split_purpose
from skillfolio.text.references import references
from skillfolio.text.words import character_pairs, spaced_words, term, terms, unnumbered
from skillfolio.workbench.cache import Cache
from skillfolio.workbench.store import Store
from skillfolio.workers.pool import in_batches

PERMUTATIONS = 48
# Set in the id of a term from a script without spaces.
UNSPACED = 1 << 31
UNSPACED_LANGUAGES = frozenset({"Chinese", "Traditional Chinese", "Japanese", "Korean", "Thai"})
BLANK_SKETCH = datasketch.MinHash(num_perm=PERMUTATIONS, hashfunc=int)

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
# The runs of words with the lowest hashes are a fair sample, and the same one in two copies.
_SKETCHED = 160
# No text holds this word, since it is in upper case.
_BREAK = b"BREAK"
_LEAD_TERMS = 8


class Features(NamedTuple):
    # Sorted hashes of each run of three words, where each was first seen, and whether that was in a code block.
    shingles: NDArray[np.uint64]
    places: NDArray[np.unsignedinteger]
    in_code: NDArray[np.bool_]
    sketch: NDArray[np.uint32]
    terms: NDArray[np.uint32]
    counts: NDArray[np.unsignedinteger]
    purpose: NDArray[np.uint32]
    # The terms of its title and of its description's opening.
    lead: NDArray[np.uint32]
    headings: NDArray[np.uint32]
    fields: NDArray[np.uint32]
    lines: NDArray[np.uint32]
    bundled_lines: NDArray[np.uint32]
    shape: str
    language: str
    # Of the tokens that could name a skill.
    references: NDArray[np.uint32]


def text_id(text: str) -> int:
    return zlib.crc32(text.encode()) & ~UNSPACED


@lru_cache(maxsize=50_000)
def term_id(stem: str) -> int:
    return text_id(stem) | (UNSPACED if character_pairs(stem) else 0)


class _Lexicon(dict[bytes, int]):
    """Each word's row in a table of its hash and the id of its term, so that a text is looked up only once."""

    def __init__(self) -> None:
        super().__init__({_BREAK: 0})
        self._table = array("Q", (0, 0))

    def __missing__(self, word: bytes) -> int:
        self[word] = row = len(self)
        stem = term(word.decode())
        self._table.extend(
            (int.from_bytes(hashlib.blake2b(word, digest_size=8).digest()), text_id(stem) if stem else 0)
        )
        return row

    def rows(self, numbers: NDArray[np.intp]) -> NDArray[np.uint64]:
        return np.frombuffer(self._table, np.uint64).reshape(-1, 2)[numbers]


_LEXICON = _Lexicon()


def _ids(values: Iterable[int]) -> NDArray[np.uint32]:
    return np.fromiter(values, np.uint32)


def _narrowest(numbers: NDArray[np.intp]) -> NDArray[np.unsignedinteger]:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def _passages(document: Document) -> list[str]:
    """The body in pieces: prose at the even places and code at the odd ones."""
    lines = document.text.split("\n")
    edges = [document.body_line - 1, *(edge for block in document.code for edge in (block.first - 1, block.last))]
    edges = np.maximum.accumulate(edges).tolist()
    return ["\n".join(lines[start:end]) for start, end in zip(edges, [*edges[1:], len(lines)], strict=True)]


def _read_words(passages: list[str]) -> tuple[NDArray[np.uint64], NDArray[np.uint32], NDArray[np.bool_]]:
    """For each word: its hash, the id of its term or 0, and whether it is code."""
    body = b" BREAK ".join(map(spaced_words, passages)).split()
    rows = np.fromiter(map(_LEXICON.__getitem__, body), np.intp, len(body))
    hashes, term_ids = _LEXICON.rows(rows[rows > 0]).T
    return hashes, term_ids.astype(np.uint32), np.logical_xor.accumulate(rows == 0)[rows > 0]


def _shingles(hashes: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    runs = hashes[:-2] * _MIXERS[0] + hashes[1:-1] * _MIXERS[1] + hashes[2:] * _MIXERS[2]
    return np.unique(runs, return_index=True)


def _sketch(shingles: NDArray[np.uint64]) -> NDArray[np.uint32]:
    sketch = BLANK_SKETCH.copy()
    sketch.update_batch(shingles[:_SKETCHED].astype(np.uint32).tolist())
    return np.asarray(sketch.hashvalues, np.uint32)


def extract(document: Document) -> Features:
    passages = _passages(document)
    hashes, used, in_code = _read_words(passages)
    shingles, places = _shingles(hashes)
    stated = terms(split_purpose(document.value("description", "metadata.description")).stated)
    title = document.headings[0].text if document.headings else ""
    prose = "\n".join(passages[::2])
    language = language_of(prose)
    if language in UNSPACED_LANGUAGES:
        used = np.append(used, _ids(text_id(pair) | UNSPACED for pair in character_pairs(prose)))
    term_ids, counts = np.unique(used[used > 0], return_counts=True)
    return Features(
        shingles=shingles,
        places=_narrowest(places),
        in_code=in_code[places],
        sketch=_sketch(shingles),
        terms=term_ids,
        counts=_narrowest(counts),
        purpose=_ids(map(term_id, stated)),
        lead=_ids(map(term_id, stated[:_LEAD_TERMS] + terms(title))),
        headings=_ids(text_id(unnumbered(heading.text)) for heading in document.headings),
        fields=_ids(map(text_id, _field_marks(document))),
        lines=_ids(sorted(line_checksums(document.text))),
        bundled_lines=_ids(document.bundled_lines),
        shape=document.shape,
        language=language,
        references=np.sort(_ids(map(zlib.crc32, references(document.text))) & ~np.uint32(UNSPACED)),
    )


def _field_marks(document: Document) -> list[str]:
    """One author's skills tend to have the same frontmatter keys, and the same values in some."""
    fields = {key: field.value for key, field in document.fields.items() if key not in {"name", "description"}}
    return [*fields, *(f"{key}={value}" for key, value in fields.items())]


def _pack(features: Features) -> bytes:
    """Arrays start at multiples of eight bytes, so that they can be read in place."""
    layout = [value if isinstance(value, str) else (value.dtype.str, len(value)) for value in features]
    head = orjson.dumps(layout)
    arrays = [value.tobytes() for value in features if not isinstance(value, str)]
    return b"".join([head + b" " * (7 - len(head) % 8) + b"\n", *(data + bytes(-len(data) % 8) for data in arrays)])


def _unpack(data: bytes) -> Features:
    at = data.index(b"\n") + 1
    values: list[Any] = orjson.loads(data[:at])
    for place, value in enumerate(values):
        if not isinstance(value, str):
            values[place] = np.frombuffer(data, value[0], value[1], at)
            at += -(-values[place].nbytes // 8) * 8
    return Features(*values)


@dataclass
class _Extractor:
    store: Store
    lender: Store

    def __call__(self, addresses: Sequence[str]) -> dict[str, bytes]:
        stores = (self.store if self.store.path(address).exists() else self.lender for address in addresses)
        return {
            address: _pack(extract(store.get(address, Document)))
            for address, store in zip(addresses, stores, strict=True)
        }


def load_features(addresses: Sequence[str], workbench: str, *, fresh: bool, lender: str = "") -> list[Features]:
    """With a `lender`, that workbench's cache and documents are read, and no cache is written."""
    cache, extractor = Cache(lender or workbench, "features"), _Extractor(Store(workbench), Store(lender or workbench))
    found = {} if fresh else {address: _unpack(data) for address, data in cache.read(set(addresses))}
    for batch in in_batches(extractor, sorted(set(addresses) - found.keys()), 100):
        cache.write({} if lender else batch)
        found |= {address: _unpack(data) for address, data in batch.items()}
    return [found[address] for address in addresses]
