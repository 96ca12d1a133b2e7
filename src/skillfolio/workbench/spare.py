"""A second copy of the few things that no run can compute again: the pointers, and each baseline's run and manifest."""

import re
import zlib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import orjson

from skillfolio.workbench.compression import compress, expand
from skillfolio.workbench.files import TEMPORARY, names_in, write_atomically

_RECORDS = "records"
_MANIFEST = re.compile(r"[0-9a-f]{64}")


class Spare:
    def __init__(self, workbench: Path) -> None:
        self._folder = workbench / "spare"

    def records(self) -> dict[str, str]:
        """The text of each, by its path in the workbench."""
        return dict(orjson.loads(self._read(_RECORDS) or b"{}"))

    def keep_records(self, records: Mapping[str, str]) -> None:
        self._write(_RECORDS, orjson.dumps(records))

    def manifest(self, address: str) -> bytes | None:
        data = self._read(address)
        return data and expand(data)

    def keep_manifests(self, addresses: Collection[str], read: Callable[[str], bytes | None]) -> None:
        for address in addresses:
            if self._read(address) is None and (data := read(address)):
                self._write(address, compress(data))
        for name in names_in(self._folder):
            if name not in addresses and (_MANIFEST.fullmatch(name) or TEMPORARY.fullmatch(name)):
                (self._folder / name).unlink()

    def _read(self, name: str) -> bytes | None:
        """None unless its checksum holds. Only that can tell which of two copies is the damaged one."""
        try:
            checksum, _, data = (self._folder / name).read_bytes().partition(b"\n")
        except OSError:
            return None
        return data if checksum == b"%d" % zlib.crc32(data) else None

    def _write(self, name: str, data: bytes) -> None:
        write_atomically(self._folder / name, b"%d\n%b" % (zlib.crc32(data), data), private=True)
