"""Write folders of a commit to another place. No filter runs, and the checkout and its `.git` are only read."""

import io
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.projects import git

_LINK, _SUBMODULE, _PROGRAM = b"120000", b"160000", b"100755"
_FILES_AT_ONCE = 500


def resolve_commit(repository: Path, reference: str) -> str:
    words = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{reference}^{{commit}}")
    if not (commit := git.run(repository, *words, ok=(0, 1)).decode().strip()):
        remedy = "Fetch it first. In GitHub Actions, check out with fetch-depth: 0."
        raise SkillfolioError(f"{reference} is no commit of {to_text(repository)}.", remedy)
    return commit


def export_commit(repository: Path, commit: str, folders: Collection[Path], target: Path) -> None:
    """`folders` are absolute paths in the checkout."""
    paths = [f":(literal){folder.relative_to(repository).as_posix()}" for folder in folders if folder != repository]
    listing = git.run(repository, "ls-tree", "-r", "-z", commit, "--", *(() if repository in folders else paths))
    blobs = []
    for facts, _, name in (entry.partition(b"\t") for entry in listing.split(b"\0") if entry):
        (mode, _, object_id), relative = facts.split(), Path(os.fsdecode(name))
        # Git itself refuses to check out such names.
        if relative.is_absolute() or {"..", ".git"} & {part.lower() for part in relative.parts}:
            continue
        if mode != _SUBMODULE:
            blobs.append((mode, object_id, target / relative))
        elif git.has_repository(inner := repository / relative):
            # Without that commit, the submodule's skills count as added.
            with suppress(git.GitError):
                export_commit(inner, object_id.decode(), [inner], target / relative)
    for start in range(0, len(blobs), _FILES_AT_ONCE):
        batch = blobs[start : start + _FILES_AT_ONCE]
        output = io.BytesIO(
            git.run(repository, "cat-file", "--batch", stdin=b"".join(blob[1] + b"\n" for blob in batch))
        )
        for mode, _, path in batch:
            if not (size := output.readline().split()[-1]).isdigit():
                raise git.GitError(repository, f"it lacks files of {commit[:12]}, as a partial clone does")
            _write(path, mode, output.read(int(size) + 1)[:-1])


def _write(path: Path, mode: bytes, data: bytes) -> None:
    """Nothing is written through a link, or over a name that a disk without case takes for the same."""
    if os.path.realpath(path.parent) != str(path.parent) or os.path.lexists(path):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if mode == _LINK:
        os.symlink(os.fsdecode(data), path)
    else:
        path.write_bytes(data)
        path.chmod(0o755 if mode == _PROGRAM else 0o644)
