"""Large artifacts as compressed parts under an index, so that two runs share what did not change.

The parts, joined in the index's order, are the artifact's bytes, and its address is still the hash of those. A list is
cut after items that are chosen by their content, so a changed item changes one part and moves no other cut.
"""

import hashlib
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any, Generic, NamedTuple

from pydantic import TypeAdapter, ValidationError

from skillfolio.contracts.base import Contract, Payload, Sha256
from skillfolio.contracts.envelope import Header, P, checked_as, header_of, opening
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import canonical_json, sha256

# A smaller artifact is one plain file.
IN_PARTS_FROM = 8_000_000
_PART_BYTES = 48_000
# An envelope begins with another key.
_INDEX_START = b'{"fields":'


class Index(Contract):
    # The envelope, up to its payload.
    opening: str
    # Each field of the payload as JSON. One that has parts is empty here.
    fields: dict[str, str]
    # By field: the hashes of runs of its items.
    parts: dict[str, tuple[Sha256, ...]]

    def hashes(self) -> list[str]:
        return [*chain.from_iterable(self.parts.values())]


def index_in(data: bytes) -> Index | None:
    with suppress(ValidationError):
        return Index.model_validate_json(data) if data.startswith(_INDEX_START) else None
    return None


def pieces_of(fields: Mapping[str, str], parts: Mapping[str, Iterable[bytes]]) -> Iterator[bytes]:
    """The payload's canonical JSON."""
    for at, (name, value) in enumerate(sorted(fields.items())):
        yield f'{"," if at else "{"}"{name}":{value[:-1]}'.encode()
        for number, part in enumerate(parts.get(name, ())):
            yield from (b",", part) if number else (part,)
        yield value[-1:].encode()
    yield b"}"


class Cut(NamedTuple):
    address: str
    contents: Index
    # By hash.
    parts: dict[str, bytes]


def cut(payload: Payload, inputs: Mapping[str, str], settings: object) -> Cut:
    runs = {name: [*_runs(getattr(payload, name))] for name in payload.long_fields}
    values = {name: type(value)() if name in runs else value for name, value in vars(payload).items()}
    fields = {name: canonical_json(value).decode() for name, value in values.items()}
    head = opening(payload, inputs, settings, _hash_of(pieces_of(fields, runs)))
    hashes = {name: tuple(map(sha256, parts)) for name, parts in runs.items()}
    index = Index(opening=head.decode(), fields=fields, parts=hashes)
    by_hash = dict(zip(index.hashes(), chain.from_iterable(runs.values()), strict=True))
    return Cut(_hash_of([head, *pieces_of(fields, runs), b"}"]), index, by_hash)


def _runs(value: tuple[object, ...] | dict[str, object]) -> Iterator[bytes]:
    if isinstance(value, dict):
        items: Iterable[bytes] = (canonical_json({key: value[key]})[1:-1] for key in sorted(value))
    else:
        items = map(canonical_json, value)
    run = []
    for item in items:
        run.append(item)
        if zlib.crc32(item) % _PART_BYTES < len(item):
            yield b",".join(run)
            run = []
    if run:
        yield b",".join(run)


def _hash_of(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def joined(index: Index, read: Callable[[str], bytes]) -> bytes:
    parts = {name: map(read, hashes) for name, hashes in index.parts.items()}
    return b"".join([index.opening.encode(), *pieces_of(index.fields, parts), b"}"])


class _Items:
    def __init__(self, items: Any) -> None:
        self.items = items


# By kind, field and the hash of the bytes. An entry lasts while a payload has its items, and a fork inherits it.
_parsed: weakref.WeakValueDictionary[tuple[str, str, str], _Items] = weakref.WeakValueDictionary()


@cache
def _adapter(contract: type[Payload], field: str) -> TypeAdapter[Any]:
    contract.model_rebuild()
    return TypeAdapter(contract.model_fields[field].rebuild_annotation())


class PartsReader(Generic[P]):
    """Checks every byte against the address, and parses only the parts that no open payload has."""

    def __init__(self, index: Index, contract: type[P], read: Callable[[str], bytes]) -> None:
        self._index, self._contract, self._read = index, contract, read
        self._found: dict[str, list[_Items]] = {name: [] for name in index.parts}

    def open(self, address: str, skipped: Iterable[str] = ()) -> tuple[Header, P]:
        index, contract, head = self._index, self._contract, self._index.opening.encode()
        header, whole, body = header_of(head), hashlib.sha256(head), hashlib.sha256()
        with checked_as(contract, header):
            parsed = index.parts.keys() & {*contract.long_fields} - {*skipped}
            parts = {name: self._parts(name, parse=name in parsed) for name in index.parts}
            for piece in pieces_of(index.fields, parts):
                whole.update(piece)
                body.update(piece)
            whole.update(b"}")
            if (whole.hexdigest(), body.hexdigest()) != (address, header.payload_sha256):
                raise StageFailure(Failure.SCHEMA_MISMATCH, f"The artifact {address} has changed since it was written.")
            payload = contract.model_validate_json(b"".join(pieces_of(index.fields, {})))
        payload = payload.model_copy(update={name: self._value(name) for name in parsed})
        weakref.finalize(payload, self._found.clear).atexit = False
        return header, payload

    def _parts(self, field: str, *, parse: bool) -> Iterator[bytes]:
        start, end = (bracket.encode() for bracket in self._brackets(field))
        for part in map(self._read, self._index.parts[field]):
            if parse:
                key = self._contract.kind, field, sha256(part)
                if (found := _parsed.get(key)) is None:
                    found = _parsed[key] = _Items(_adapter(self._contract, field).validate_json(start + part + end))
                self._found[field].append(found)
            yield part

    def _brackets(self, field: str) -> str:
        return "{}" if self._index.fields.get(field) == "{}" else "[]"

    def _value(self, field: str) -> object:
        runs = [found.items for found in self._found[field]]
        if self._brackets(field) == "{}":
            return {key: value for run in runs for key, value in run.items()}
        return tuple(chain.from_iterable(runs))
