"""Recognise a page that git merged from pages that skillfolio wrote."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from skillfolio.projects import git

_CONFLICT = re.compile(rb"^<{7}.*\n((?s:.*?))(?:^\|{7}.*\n(?s:.*?))?^={7}\n((?s:.*?))^>{7}.*\n", re.MULTILINE)
_MARKER = re.compile(rb"(?:<{7}|\|{7}|={7}|>{7})(?: .*)?")
_MOST_VERSIONS = 20


def has_conflict(page: bytes) -> bool:
    return b"\n=======\n" in page and bool(re.search(rb"^<{7} ", page, re.MULTILINE))


def is_merge_of_own_pages(path: Path, page: bytes, is_own: Callable[[bytes], bool]) -> bool:
    """Return whether each line comes from an unedited version, so that replacing the page loses nobody's words."""
    sides = [_CONFLICT.sub(side, page) for side in (rb"\1", rb"\2")] if has_conflict(page) else []
    versions = [set(version.split(b"\n")) for version in (*sides, *_stored_versions(path)) if is_own(version)]
    lines = {line for line in page.split(b"\n") if not _MARKER.fullmatch(line)}
    # What is left of a single version was cut or reordered by a person.
    is_mixed = bool(sides) or not any(lines <= version for version in versions)
    return is_mixed and lines <= set().union(*versions)


def _stored_versions(path: Path) -> Iterator[bytes]:
    """Yield the versions of a merge in progress, and the latest on any branch."""
    if (repository := git.repository_of(path.parent)) is None:
        return
    name = path.relative_to(repository).as_posix()
    with suppress(git.GitError):
        log = ("log", "--all", "--full-history", "--no-show-signature", "--format=%H", f"--max-count={_MOST_VERSIONS}")
        commits = git.run(repository, *log, "--", f":(literal){name}").decode().split()
        asked = "".join(f"{commit}:{name}\n" for commit in (":1", ":2", ":3", *commits))
        answers = git.run(repository, "cat-file", "--batch", stdin=asked.encode(errors="surrogateescape"))
        while answers:
            header, _, answers = answers.partition(b"\n")
            if blob := re.fullmatch(rb"\w+ blob (\d+)", header):
                yield answers[: int(blob[1])].replace(b"\r\n", b"\n")
                answers = answers[int(blob[1]) + 1 :]
