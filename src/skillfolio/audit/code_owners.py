"""Who owns a file, by its repository's CODEOWNERS."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from skillfolio.text.decoding import decode

# The first that exists counts.
_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
# GitHub ignores a larger file.
_MOST_BYTES = 3_000_000
_WORD = re.compile(r"(?:\\.|\S)+")


class CodeOwners:
    def __init__(self, repository: Path) -> None:
        file = next((repository / place for place in _PLACES if (repository / place).is_file()), None)
        is_usable = file and file.resolve().is_relative_to(repository) and file.stat().st_size <= _MOST_BYTES
        lines = decode(file.read_bytes()).text.splitlines() if file and is_usable else []
        rules = (_WORD.findall(re.split(r"(?:^|\s)#", line)[0]) for line in lines)
        # GitLab's section headings start with a bracket.
        self._rules = [(_parts(rule[0]), rule[1:]) for rule in rules if rule and not rule[0].startswith(("[", "^["))]

    def of(self, path: str) -> tuple[str, ...]:
        """Return the owners of the last rule that matches a posix path within the repository."""
        names = path.split("/")
        owners: list[str] = next((owners for pattern, owners in reversed(self._rules) if _matches(pattern, names)), [])
        return tuple(owner for owner in owners if "@" in owner)


def _parts(pattern: str) -> list[str]:
    """As in .gitignore, except that `folder/*` does not reach into subfolders."""
    parts = pattern.replace("\\", "").strip("/").split("/")
    is_anchored = "/" in pattern.rstrip("/")
    return ["**"] * (not is_anchored) + parts + ["**"] * (parts[-1] != "*" or pattern.endswith("/"))


def _matches(pattern: Sequence[str], names: Sequence[str]) -> bool:
    consumed = {0}
    for part in pattern:
        if part == "**":
            consumed = set(range(min(consumed), len(names) + 1))
        elif not (consumed := {at + 1 for at in consumed if at < len(names) and fnmatchcase(names[at], part)}):
            return False
    return len(names) in consumed
