"""Artifacts on disk, each named by the hash of its bytes. The file of a large one is the index of its parts."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from skillfolio.contracts.base import Payload
from skillfolio.contracts.envelope import Header, P, header_of, split, unwrap, wrap
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import canonical_json, sha256
from skillfolio.workbench.files import discard_unfinished, names_in, write_atomically
from skillfolio.workbench.packs import Packs, compress, expand
from skillfolio.workbench.parts import IN_PARTS_FROM, PartsReader, cut, index_in, joined

_SHELF = re.compile(r"[0-9a-f]{2}")
_FILE = re.compile(r"[0-9a-f]{64}\.(?:json|part)")

# By address, the large payloads that this process, or the one that it was forked from, still holds.
_open: WeakValueDictionary[str, Payload] = WeakValueDictionary()


class Store:
    def __init__(self, workbench: str | Path) -> None:
        self._folder = Path(workbench, "artifacts")
        self.packs = Packs(workbench)

    def path(self, address: str) -> Path:
        """Where it is while it is a file of its own. An older run's may be in a pack instead."""
        return self._folder / f"{address[:2]}/{address}.json"

    def _part_path(self, part: str) -> Path:
        return self._folder / f"{part[:2]}/{part}.part"

    def put(self, payload: Payload, inputs: Mapping[str, str], settings: object = None) -> str:
        if not payload.long_fields:
            return self.put_bytes(wrap(payload, inputs, settings))
        address, index, parts = cut(payload, inputs, settings)
        if sum(map(len, parts.values())) < IN_PARTS_FROM:
            return self.put_bytes(joined(index, parts.__getitem__))
        for part, data in parts.items():
            if expand(self._own_file(part, "part") or b"") != data:
                write_atomically(self._part_path(part), compress(data), private=True)
        write_atomically(self.path(address), canonical_json(index), private=True)
        return address

    def put_bytes(self, data: bytes) -> str:
        """As one file, whatever its size."""
        address = sha256(data)
        if self._own_file(address) != data:
            write_atomically(self.path(address), data, private=True)
        return address

    def _file(self, name: str, suffix: str = "json") -> bytes | None:
        return self._own_file(name, suffix)

    def _own_file(self, name: str, suffix: str = "json") -> bytes | None:
        # Thousands are read in a run, and building a Path costs more than reading one.
        try:
            with open(f"{self._folder}{os.sep}{name[:2]}{os.sep}{name}.{suffix}", "rb", buffering=0) as file:
                return file.read()
        except FileNotFoundError:
            return None

    def _part(self, part: str) -> bytes:
        """Empty if it is lost or damaged, so that the whole fails its hash."""
        return expand(self._file(part, "part") or b"") or b""

    def _checked(self, address: str, data: bytes | None) -> bytes:
        if data is None:
            if packed := self.packs.find(address):
                return packed
            cause = f"The artifact {self.path(address)} is missing."
            raise StageFailure(Failure.PARTIAL_OUTPUT, cause, "Run `skillfolio audit --mode weekly`.")
        if sha256(data) != address:
            cause = f"The artifact {self.path(address)} has changed since it was written."
            raise StageFailure(Failure.SCHEMA_MISMATCH, cause)
        return data

    def read_bytes(self, address: str) -> bytes:
        data = self._file(address)
        return self._checked(address, joined(index, self._part) if data and (index := index_in(data)) else data)

    def parts_of(self, address: str) -> list[str]:
        """Empty unless it is stored in parts."""
        index = index_in(self._file(address) or b"")
        return index.hashes() if index else []

    def intact_bytes(self, address: str) -> bytes | None:
        try:
            return self.read_bytes(address)
        except StageFailure:
            return None

    def is_intact(self, address: str) -> bool:
        return self.intact_bytes(address) is not None

    def has(self, address: str) -> bool:
        """Whole or not."""
        return self.path(address).is_file() or self.packs.find(address) is not None

    def header(self, address: str) -> Header:
        return split(self.read_bytes(address))[0]

    def open(
        self, address: str, contract: type[P], made_from: Mapping[str, str] | None = None, unused: Collection[str] = ()
    ) -> tuple[Header, P]:
        """Read an artifact, checking that it names `made_from` as its inputs. Fields in `unused` may come empty."""
        data = self._file(address)
        index = index_in(data or b"")
        data = index.opening.encode() if index else self._checked(address, data)
        if isinstance(payload := _open.get(address), contract):
            header = header_of(data)
        elif index:
            header, payload = PartsReader(index, contract, self._part).open(address, unused)
        else:
            header, payload = unwrap(data, contract)
        if contract.long_fields and not unused:
            _open[address] = payload
        for name, expected in (made_from or {}).items():
            if header.inputs.get(name) != expected:
                cause = f"The {header.kind} {address[:12]} was not made from the {name} {expected[:12]}."
                raise StageFailure(Failure.SCHEMA_MISMATCH, cause)
        return header, payload

    def get(self, address: str, contract: type[P], **made_from: str) -> P:
        return self.open(address, contract, made_from)[1]

    def sizes(self) -> dict[str, int]:
        """Of the artifacts that are files of their own, by address, and of the parts, by hash."""
        return {
            name[:64]: os.stat(os.path.join(shelf, name)).st_size
            for shelf in self._lookup()
            for name in filter(_FILE.fullmatch, names_in(shelf))
        }

    def discard(self, addresses: Collection[str]) -> None:
        """Under the workbench's lock, since what killed writers left goes too."""
        # An index goes before its parts, or an interruption would leave it to hide the copy in a pack.
        for path in (*map(self.path, addresses), *map(self._part_path, addresses)):
            path.unlink(missing_ok=True)
        for shelf in self._lookup():
            discard_unfinished(shelf)
            # Only an empty one goes. In a small workbench these would outweigh the artifacts.
            with suppress(OSError):
                os.rmdir(shelf)

    def _lookup(self) -> list[str]:
        return [os.path.join(self._folder, name) for name in names_in(self._folder) if _SHELF.fullmatch(name)]


class BorrowingStore(Store):
    """Reads what it lacks from another store."""

    def __init__(self, workbench: str | Path, lender: Store) -> None:
        super().__init__(workbench)
        self._lender, self.packs = lender, lender.packs

    def _file(self, name: str, suffix: str = "json") -> bytes | None:
        return self._own_file(name, suffix) or self._lender._file(name, suffix)

    def borrow(self, address: str) -> None:
        """Give it files of its own. A store never writes into a file, so a link is safe."""
        if self.path(address).exists():
            return
        lender = self._lender
        parts = [(lender._part_path(part), self._part_path(part)) for part in lender.parts_of(address)]
        try:
            for source, target in (*parts, (lender.path(address), self.path(address))):
                target.parent.mkdir(parents=True, exist_ok=True)
                os.link(source, target)
        except OSError:
            self.put_bytes(lender.read_bytes(address))
