"""The artifacts of older runs, compressed with Zstandard, which is loaded on first use.

A pack holds all that the runs on one manifest need, an artifact a line. Most of that is the same from day to day, so a
pack is stored as its difference from a base: the whole content of an earlier pack, which many share. A pack's first
line names its base and the beginning of each address in it.
"""

import re
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.workbench.files import discard_unfinished, names_in, write_atomically

_LEVEL = 1
_WINDOW_LOGS = range(17, 31)


def compress(data: bytes, like: bytes = b"") -> bytes:
    """What `data` shares with `like` costs next to nothing, and `like` is needed to expand it."""
    zstd = _zstd()
    names = zstd.CompressionParameter
    window = min(max((len(data) + len(like)).bit_length(), _WINDOW_LOGS[0]), _WINDOW_LOGS[-1])
    options = {names.compression_level: _LEVEL, names.window_log: window, names.enable_long_distance_matching: 1}
    return bytes(zstd.compress(data, options=options | {names.checksum_flag: 1}, zstd_dict=_prefix(like)))


def expand(data: bytes, like: bytes = b"") -> bytes | None:
    """None if either is damaged."""
    zstd = _zstd()
    options = {zstd.DecompressionParameter.window_log_max: _WINDOW_LOGS[-1]}
    try:
        return bytes(zstd.decompress(data, zstd_dict=_prefix(like), options=options))
    except (zstd.ZstdError, ValueError):
        return None


def _prefix(like: bytes) -> Any:
    return _zstd().ZstdDict(like, is_raw=True).as_prefix if like else None


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


_FILE = re.compile(r"([0-9a-f]{64})\.(pack|base)")
_SHORT = 8
# A difference this large against its base shows that the portfolio has moved on, and is worth a new base.
_DRIFT_SHARE = 1 / 8
_DRIFT_BYTES = 16_000


class _Head(NamedTuple):
    base: str
    beginnings: frozenset[str]


class Packs:
    def __init__(self, workbench: str | Path) -> None:
        self._folder = Path(workbench, "packs")
        self._heads: dict[str, _Head] = {}
        # The pack that was read last. A reader mostly stays within one.
        self._open: dict[str, bytes] = {}

    def find(self, address: str) -> bytes | None:
        if address not in self._open:
            for manifest in sorted(self._named("pack"), key=lambda name: name != address):
                if self.lists(manifest, [address]) and address in (contents := self._contents(manifest)):
                    self._open = contents
                    break
        return self._open.get(address)

    def lists(self, manifest: str, addresses: Iterable[str]) -> bool:
        beginnings = self._head(manifest).beginnings
        return all(address[:_SHORT] in beginnings for address in addresses)

    def size(self) -> int:
        return sum((self._folder / name).stat().st_size for name in names_in(self._folder))

    def write(self, manifest: str, artifacts: Mapping[str, bytes]) -> None:
        """It is on the disk, and has been read back, when this returns."""
        whole = b"\n".join(artifacts.values())
        base, like, difference = self._against_a_base(whole)
        path, head = self._path(manifest, "pack"), " ".join([base, *(address[:_SHORT] for address in artifacts)])
        write_atomically(path, head.encode() + b"\n" + difference, durable=True, private=True)
        self._heads.pop(manifest, None)
        if expand(path.read_bytes().partition(b"\n")[2], like) != whole:
            path.unlink()
            raise StageFailure(Failure.PARTIAL_OUTPUT, f"{path} does not read back as it was written.")

    def keep_only(self, manifests: Collection[str]) -> None:
        for manifest in set(self._named("pack")).difference(manifests):
            self._path(manifest, "pack").unlink()
        used = {self._head(manifest).base for manifest in self._named("pack")}
        for base in set(self._named("base")) - used:
            self._path(base, "base").unlink()
        discard_unfinished(self._folder)

    def _against_a_base(self, whole: bytes) -> tuple[str, bytes, bytes]:
        """The base's name, its content, and the difference."""
        stats = {base: self._path(base, "base").stat() for base in self._named("base")}
        # The second newest serves a workbench in which two sets of roots take turns.
        for base in sorted(stats, key=lambda base: -stats[base].st_mtime_ns)[:2]:
            most = max(_DRIFT_BYTES, stats[base].st_size * _DRIFT_SHARE)
            if (like := self._expanded(base)) and len(difference := compress(whole, like)) <= most:
                return base, like, difference
        write_atomically(self._path(base := sha256(whole), "base"), compress(whole), durable=True, private=True)
        return base, self._expanded(base), compress(whole, whole)

    def _expanded(self, base: str) -> bytes:
        with suppress(FileNotFoundError):
            return expand(self._path(base, "base").read_bytes()) or b""
        return b""

    def _contents(self, manifest: str) -> dict[str, bytes]:
        with suppress(FileNotFoundError):
            head, _, difference = self._path(manifest, "pack").read_bytes().partition(b"\n")
            if like := self._expanded(_parsed(head).base):
                return {sha256(line): line for line in (expand(difference, like) or b"").split(b"\n")}
        return {}

    def _head(self, manifest: str) -> _Head:
        if manifest not in self._heads:
            try:
                with self._path(manifest, "pack").open("rb") as file:
                    self._heads[manifest] = _parsed(file.readline())
            except FileNotFoundError:
                return _parsed(b"")
        return self._heads[manifest]

    def _named(self, kind: str) -> list[str]:
        return [match[1] for match in map(_FILE.fullmatch, names_in(self._folder)) if match and match[2] == kind]

    def _path(self, name: str, kind: str) -> Path:
        return self._folder / f"{name}.{kind}"


def _parsed(head: bytes) -> _Head:
    base, *beginnings = head.decode("ascii", "replace").strip().split(" ")
    return _Head(base if _FILE.fullmatch(f"{base}.base") else "", frozenset(beginnings))
