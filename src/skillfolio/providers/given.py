"""Roots that the owner names: folders, or zips of them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

_ZIP_SUFFIXES = {".zip", ".skill"}


@contextmanager
def as_folders(paths: Sequence[Path], *, same_place: bool = False) -> Iterator[dict[Path, Path]]:
    """From each folder to read, to the absolute path that was given for it."""
    with ExitStack() as stack:
        folders = {}
        for path in dict.fromkeys(Path(os.path.abspath(os.path.expanduser(path))) for path in paths):
            if path.suffix.lower() in _ZIP_SUFFIXES and os.path.isfile(path):
                # Most runs have no zip, and are spared the import.
                from skillfolio.providers.exports import unpacked

                folders[stack.enter_context(unpacked(path, same_place=same_place))] = path
            else:
                folders[path] = path
        yield folders
