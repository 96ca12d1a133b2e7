"""Zstandard, loaded on first use: a run in which nothing has changed does not need it."""

import sys
from typing import Any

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
