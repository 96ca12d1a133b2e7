"""Artifacts on disk, each named by the hash of its bytes."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from skillfolio.contracts.base import Payload
from skillfolio.contracts.envelope import Header, P, split, unwrap, wrap
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.workbench.files import discard_unfinished, names_in, write_atomically
from skillfolio.workbench.packs import Packs

_SHELF = re.compile(r"[0-9a-f]{2}")
_FILE = re.compile(r"[0-9a-f]{64}\.json")


class Store:
    def __init__(self, workbench: str | Path) -> None:
        self._folder = Path(workbench, "artifacts")
        self.packs = Packs(workbench)

    def path(self, address: str) -> Path:
        """Where it is while it is a file of its own. An older run's may be in a pack instead."""
        return self._folder / f"{address[:2]}/{address}.json"

    def put(self, payload: Payload, inputs: Mapping[str, str], settings: object = None) -> str:
        return self.put_bytes(wrap(payload, inputs, settings))

    def put_bytes(self, data: bytes) -> str:
        address = sha256(data)
        path = self.path(address)
        with suppress(FileNotFoundError):
            if path.read_bytes() == data:
                return address
        write_atomically(path, data, private=True)
        return address

    def read_bytes(self, address: str) -> bytes:
        # Thousands are read in a run, and building a Path costs more than reading one.
        path = f"{self._folder}{os.sep}{address[:2]}{os.sep}{address}.json"
        try:
            with open(path, "rb", buffering=0) as file:
                data = file.read()
        except FileNotFoundError:
            if packed := self.packs.find(address):
                return packed
            raise StageFailure(
                Failure.PARTIAL_OUTPUT, f"The artifact {path} is missing.", "Run `skillfolio audit --mode weekly`."
            ) from None
        if sha256(data) != address:
            raise StageFailure(Failure.SCHEMA_MISMATCH, f"The artifact {path} has changed since it was written.")
        return data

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

    def open(self, address: str, contract: type[P], made_from: Mapping[str, str] | None = None) -> tuple[Header, P]:
        """Read an artifact, checking that it names `made_from` as its inputs."""
        header, payload = unwrap(self.read_bytes(address), contract)
        for name, expected in (made_from or {}).items():
            if header.inputs.get(name) != expected:
                cause = f"The {header.kind} {address[:12]} was not made from the {name} {expected[:12]}."
                raise StageFailure(Failure.SCHEMA_MISMATCH, cause)
        return header, payload

    def get(self, address: str, contract: type[P], **made_from: str) -> P:
        return self.open(address, contract, made_from)[1]

    def sizes(self) -> dict[str, int]:
        """Of the artifacts that are files of their own, by address."""
        return {
            name[:64]: os.stat(os.path.join(shelf, name)).st_size
            for shelf in self._lookup()
            for name in filter(_FILE.fullmatch, names_in(shelf))
        }

    def discard(self, addresses: Iterable[str]) -> None:
        """Under the workbench's lock, since what killed writers left goes too."""
        for address in addresses:
            self.path(address).unlink(missing_ok=True)
        for shelf in self._lookup():
            discard_unfinished(shelf)
            # Only an empty one goes. In a small workbench these would outweigh the artifacts.
            with suppress(OSError):
                os.rmdir(shelf)

    def _lookup(self) -> list[str]:
        return [os.path.join(self._folder, name) for name in names_in(self._folder) if _SHELF.fullmatch(name)]
