"""What is derived from one document for comparing it, cached by the document's hash."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import orjson
from datasketch import MinHash
from numpy.typing import NDArray

from skillfolio.contracts.document import Document
from skillfolio.skill.document import line_checksums
from skillfolio.text.language import language_of
from skillfolio.text.purpose import split_purpose
from skillfolio.text.references import references
from skillfolio.text.words import character_pairs, term, terms, words
from skillfolio.workbench.cache import Cache
from skillfolio.workbench.store import Store
from skillfolio.workers.pool import in_batches

PERMUTATIONS = 64
# Set in the id of a term from a script without spaces.
UNSPACED = 1 << 31
UNSPACED_LANGUAGES = frozenset({"Chinese", "Traditional Chinese", "Japanese", "Korean", "Thai"})
BLANK_SKETCH = MinHash(num_perm=PERMUTATIONS, hashfunc=int)

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
# Sketching one run of words in four, chosen by its hash, estimates the same Jaccard index.
_SAMPLED_BELOW = np.uint64(1 << 62)
_SAMPLE_FROM = 400
_LEAD_TERMS = 8


class Features(NamedTuple):
    # Sorted hashes of each run of three words, where each was first seen, and whether that was in a code block.
    shingles: NDArray[np.uint64]
    places: NDArray[np.uint32]
    in_code: NDArray[np.bool_]
    sketch: NDArray[np.uint32]
    terms: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    purpose: NDArray[np.uint32]
    # The terms of its title and of its description's opening.
    lead: NDArray[np.uint32]
    headings: NDArray[np.uint32]
    fields: NDArray[np.uint32]
    lines: NDArray[np.uint32]
    bundled_lines: NDArray[np.uint32]
    shape: str
    language: str
    # Tokens that could name a skill, as ids, and the line of each.
    references: NDArray[np.uint32]
    reference_lines: NDArray[np.uint32]


class _Memo(dict[str, int]):
    def __init__(self, compute: Callable[[str], int]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> int:
        self[key] = value = self._compute(key)
        return value


def text_id(text: str) -> int:
    return zlib.crc32(text.encode()) & ~UNSPACED


def term_id(stem: str) -> int:
    return text_id(stem) | (UNSPACED if character_pairs(stem) else 0)


_WORD_HASHES = _Memo(lambda word: int.from_bytes(hashlib.blake2b(word.encode(), digest_size=8).digest()))
_TERM_IDS = _Memo(lambda word: text_id(stem) if (stem := term(word)) else 0)


def _ids(values: Iterable[int]) -> NDArray[np.uint32]:
    return np.fromiter(values, np.uint32)


def _passages(document: Document) -> list[str]:
    """The body in pieces: prose at the even places and code at the odd ones."""
    lines = document.text.split("\n")
    edges = [document.body_line - 1, *(edge for block in document.code for edge in (block.first - 1, block.last))]
    edges = np.maximum.accumulate(edges).tolist()
    return ["\n".join(lines[start:end]) for start, end in zip(edges, [*edges[1:], len(lines)], strict=True)]


def _shingles(passages: list[list[str]]) -> tuple[NDArray[np.uint64], NDArray[np.uint32], NDArray[np.bool_]]:
    hashes = np.concatenate([np.fromiter(map(_WORD_HASHES.__getitem__, part), np.uint64) for part in passages])
    in_code = np.repeat(np.arange(len(passages)) % 2 == 1, list(map(len, passages)))
    runs = hashes[:-2] * _MIXERS[0] + hashes[1:-1] * _MIXERS[1] + hashes[2:] * _MIXERS[2]
    shingles, first = np.unique(runs, return_index=True)
    return shingles, first.astype(np.uint32), in_code[first]


def _sketch(shingles: NDArray[np.uint64]) -> NDArray[np.uint32]:
    sample = shingles[shingles < _SAMPLED_BELOW] if len(shingles) > _SAMPLE_FROM else shingles
    sketch = BLANK_SKETCH.copy()
    sketch.update_batch(sample.astype(np.uint32).tolist())
    return np.asarray(sketch.hashvalues, np.uint32)


def extract(document: Document) -> Features:
    passages = _passages(document)
    split = list(map(words, passages))
    shingles, places, in_code = _shingles(split)
    stated = terms(split_purpose(document.value("description", "metadata.description")).stated)
    title = document.headings[0].text if document.headings else ""
    prose = "\n".join(passages[::2])
    language = language_of(prose, Counter(word for part in split[::2] for word in part))
    used = [np.fromiter(map(_TERM_IDS.__getitem__, part), np.uint32) for part in split]
    if language in UNSPACED_LANGUAGES:
        used.append(_ids(text_id(pair) | UNSPACED for pair in character_pairs(prose)))
    term_ids, counts = np.unique(np.concatenate(used), return_counts=True)
    named = [(text_id(token), line) for token, lines in references(document.text).items() for line in lines]
    headings = (" ".join(word for word in words(heading.text) if not word.isdigit()) for heading in document.headings)
    return Features(
        shingles=shingles,
        places=places,
        in_code=in_code,
        sketch=_sketch(shingles),
        terms=term_ids[term_ids > 0],
        counts=counts[term_ids > 0].astype(np.uint32),
        purpose=_ids(map(term_id, stated)),
        lead=_ids(map(term_id, stated[:_LEAD_TERMS] + terms(title))),
        headings=_ids(map(text_id, headings)),
        fields=_ids(map(text_id, _field_marks(document))),
        lines=_ids(sorted(line_checksums(document.text))),
        bundled_lines=_ids(document.bundled_lines),
        shape=document.shape,
        language=language,
        references=_ids(token for token, _ in named),
        reference_lines=_ids(line for _, line in named),
    )


def _field_marks(document: Document) -> list[str]:
    """One author's skills tend to have the same frontmatter keys, and the same values in some."""
    fields = {key: field.value for key, field in document.fields.items() if key not in {"name", "description"}}
    return [*fields, *(f"{key}={value}" for key, value in fields.items())]


def _pack(features: Features) -> bytes:
    arrays = [value for value in features if not isinstance(value, str)]
    layout = [value if isinstance(value, str) else (value.dtype.str, len(value)) for value in features]
    return b"".join([orjson.dumps(layout), b"\n", *(array.tobytes() for array in arrays)])


def _unpack(data: bytes) -> Features:
    at = data.index(b"\n") + 1
    values: list[Any] = orjson.loads(data[:at])
    for place, value in enumerate(values):
        if not isinstance(value, str):
            values[place] = np.frombuffer(data, value[0], value[1], at).copy()
            at += values[place].nbytes
    return Features(*values)


@dataclass
class _Extractor:
    store: Store

    def __call__(self, addresses: Sequence[str]) -> dict[str, bytes]:
        return {address: _pack(extract(self.store.get(address, Document))) for address in addresses}


def load_features(addresses: Sequence[str], workbench: str, *, fresh: bool) -> list[Features]:
    cache = Cache(workbench, "features")
    found = {} if fresh else {address: _unpack(data) for address, data in cache.read(set(addresses))}
    for batch in in_batches(_Extractor(Store(workbench)), sorted(set(addresses) - found.keys()), 100):
        cache.write(batch)
        found |= {address: _unpack(data) for address, data in batch.items()}
    return [found[address] for address in addresses]
