"""Telling a mirror's file that is only out of date from one with an edit of its own."""

from pathlib import Path

from skillfolio import git


class Versions:
    """The earlier versions of canonical files, asked of git once for each folder."""

    def __init__(self) -> None:
        self._objects: dict[Path, set[bytes]] = {}

    def is_outdated(self, mirror: Path, canonical: Path) -> bool:
        """Return whether a mirror's file is shown to be the canonical one, as it is or as it was."""
        data, current = mirror.read_bytes(), canonical.read_bytes()
        if data == current or (b"\0" not in data and data.splitlines() == current.splitlines()):
            return True
        blobs = git.blob_ids(data)
        # A mirror from which lines were deleted looks the same, but is the later of the two.
        # Committed files have the time of the checkout, which says nothing.
        is_earlier = mirror.stat().st_mtime_ns < canonical.stat().st_mtime_ns
        if is_earlier and _only_lacks_lines(data, current) and self._committed(mirror.parent).isdisjoint(blobs):
            return True
        return not self._committed(canonical.parent).isdisjoint(blobs)

    def _committed(self, folder: Path) -> set[bytes]:
        if folder not in self._objects:
            self._objects[folder] = _objects_under(folder)
        return self._objects[folder]


def _only_lacks_lines(data: bytes, current: bytes) -> bool:
    remaining = iter(current.splitlines())
    return all(line in remaining for line in data.splitlines())


def _objects_under(folder: Path) -> set[bytes]:
    repository = git.repository_of(folder)
    if repository is None:
        return set()
    try:
        listing = git.run(repository, "--literal-pathspecs", "rev-list", "--objects", "HEAD", "--", folder)
    except git.GitError:
        # Without a history nothing is shown, so the owner is asked.
        return set()
    return {line.partition(b" ")[0] for line in listing.splitlines()}
