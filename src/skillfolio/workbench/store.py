"""Artifacts on disk, each named by the hash of its bytes."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from skillfolio.contracts.base import Payload
from skillfolio.contracts.envelope import Header, P, seal, split, unseal
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.workbench.files import write_atomically


class Store:
    def __init__(self, workbench: str | Path) -> None:
        self._folder = Path(workbench, "artifacts")

    def path(self, address: str) -> Path:
        return self._folder / f"{address[:2]}/{address}.json"

    def put(self, payload: Payload, inputs: Mapping[str, str], settings: object = None) -> str:
        return self.put_bytes(seal(payload, inputs, settings))

    def put_bytes(self, data: bytes) -> str:
        address = sha256(data)
        path = self.path(address)
        with suppress(FileNotFoundError):
            if path.read_bytes() == data:
                return address
        write_atomically(path, data)
        return address

    def read_bytes(self, address: str) -> bytes:
        # Thousands are read in a run, and building a Path costs more than reading one.
        path = f"{self._folder}{os.sep}{address[:2]}{os.sep}{address}.json"
        try:
            with open(path, "rb", buffering=0) as file:
                data = file.read()
        except FileNotFoundError:
            raise StageFailure(
                Failure.PARTIAL_OUTPUT, f"The artifact {path} is missing.", "Run `skillfolio audit --mode weekly`."
            ) from None
        if sha256(data) != address:
            raise StageFailure(Failure.SCHEMA_MISMATCH, f"The artifact {path} has changed since it was written.")
        return data

    def is_intact(self, address: str) -> bool:
        try:
            self.read_bytes(address)
        except StageFailure:
            return False
        return True

    def header(self, address: str) -> Header:
        return split(self.read_bytes(address))[0]

    def open(self, address: str, contract: type[P], made_from: Mapping[str, str] | None = None) -> tuple[Header, P]:
        """Read an artifact, checking that it names `made_from` as its inputs."""
        header, payload = unseal(self.read_bytes(address), contract)
        for name, expected in (made_from or {}).items():
            if header.inputs.get(name) != expected:
                cause = f"The {header.kind} {address[:12]} was not made from the {name} {expected[:12]}."
                raise StageFailure(Failure.SCHEMA_MISMATCH, cause)
        return header, payload

    def get(self, address: str, contract: type[P], **made_from: str) -> P:
        return self.open(address, contract, made_from)[1]
