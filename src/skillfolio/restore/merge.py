"""A three-way merge of one file, by `git merge-file`."""

import tempfile
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.projects import git

# Its exit code is the number of conflicts, up to this.
_MOST_CONFLICTS = 127


class Merged(NamedTuple):
    data: bytes
    conflicts: int


def merge_file(base: bytes, mine: bytes, update: bytes, *, keep_both: bool) -> Merged:
    """The result has the update's line endings."""
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as folder:
        for name, data in {"update": update, "base": base, "yours": mine}.items():
            lines = data.replace(b"\r\n", b"\n")
            Path(folder, name).write_bytes(lines if lines.endswith(b"\n") or not lines else lines + b"\n")
        words = ("-c", "merge.conflictStyle=merge", "merge-file", "--stdout", *["--union"] * keep_both)
        try:
            merged = git.run(Path(folder), *words, "update", "base", "yours", ok=tuple(range(_MOST_CONFLICTS + 1)))
        except git.GitError as error:
            raise SkillfolioError(
                f"--merge needs git. {error.cause}", "Install git, or restore without --merge."
            ) from None
    conflicts = merged.split(b"\n").count(b">>>>>>> yours")
    return Merged(merged.replace(b"\n", b"\r\n") if b"\r\n" in update else merged, conflicts)


def shared_lines(mine: bytes, update: bytes) -> bytes:
    """Return a stand-in for a base that is unknown: the lines that both sides have."""
    ours, theirs = (data.replace(b"\r\n", b"\n").splitlines(keepends=True) for data in (mine, update))
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    return b"".join(line for start, _, size in blocks for line in ours[start : start + size])
