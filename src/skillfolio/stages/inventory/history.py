"""What git knows of each SKILL.md. It goes into the manifest, so later stages never ask git."""

import os
from collections import defaultdict
from functools import cache
from pathlib import Path

from skillfolio.contracts.inventory import History, Problem
from skillfolio.contracts.paths import to_text
from skillfolio.projects import git
from skillfolio.skill.folders import ENTRY
from skillfolio.workbench.cache import Cache

MAX_COMMITS = 5000
MAX_VERSIONS = 30

# The repository's and the user's settings must not change what the log holds.
_LOG = (
    *("log", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-follow", "--no-show-signature", "--no-ext-diff"),
    *("--no-textconv", "--no-color", "--encoding=UTF-8", "-z", f"--max-count={MAX_COMMITS}", "--format=%at"),
)

Versions = list[tuple[int, str]]


def _log(repository: Path, logs: Cache) -> bytes:
    """Return the log of every SKILL.md, or raise GitError. Only a whole history reaches the cache."""
    state = git.run(repository, "rev-parse", "--is-shallow-repository", "--verify", "--quiet", "HEAD", ok=(0, 1))
    shallow, _, head = state.decode().strip().partition("\n")
    if shallow == "true":
        raise git.GitError(repository, "it is a shallow clone, which `git fetch --unshallow` completes")
    if not head:
        return b""
    key = " ".join((head, *_LOG))
    log = dict(logs.read([key])).get(key)
    if log is None:
        log = git.run(repository, *_LOG, head, "--", f"*{ENTRY}")
        logs.write({key: log})
    return log


def _versions(log: bytes) -> dict[str, Versions]:
    """Return, for each SKILL.md's path, when it took which content, newest first."""
    versions: dict[str, Versions] = defaultdict(list)
    fields, when = iter(log.split(b"\0")), 0
    for field in map(bytes.strip, fields):
        if field.startswith(b":"):
            versions[os.fsdecode(next(fields))].append((when, field.split()[3].decode()))
        elif field.isdigit():
            when = int(field)
    return versions


def _by_repository(folders: list[str]) -> dict[Path, list[str]]:
    above = cache(lambda parent: git.repository_of(Path(parent)))
    found = defaultdict(list)
    for folder in folders:
        is_top = os.path.lexists(os.path.join(folder, ".git"))
        if repository := Path(folder) if is_top else above(os.path.dirname(folder)):
            found[repository].append(folder)
    return {repository: held for repository, held in found.items() if git.has_repository(repository)}


def histories(blobs: dict[str, str], logs: Cache, *, out_of_time: bool) -> tuple[dict[str, History], list[Problem]]:
    """Return each skill folder's history, given its SKILL.md's blob id, and a problem for each unreadable one."""
    found, problems = {folder: History(blob=blob) for folder, blob in blobs.items()}, []
    for repository, folders in _by_repository(list(blobs)).items():
        top = to_text(repository)
        try:
            if out_of_time:
                raise git.GitError(repository, "the inventory ran out of time")
            versions = _versions(_log(repository, logs))
        except git.GitError as error:
            message = f"{error.cause} Its history is not used to tell which of two copies is newer."
            problems.append(Problem(path=top, code="history-unreadable", message=message))
            found |= {folder: History(blob=blobs[folder], repository=top, unreadable=True) for folder in folders}
            continue
        for folder in folders:
            path = os.path.join(folder, ENTRY)[len(str(repository)) :].replace(os.sep, "/").lstrip("/")
            blob, past = blobs[folder], versions.get(path, [])
            found[folder] = History(
                blob=blob,
                repository=top,
                added=past[-1][0] if past else None,
                committed=past[0][0] if past and past[0][1] == blob else None,
                earlier=tuple(version for _, version in past[:MAX_VERSIONS] if version != blob),
            )
    return found, problems
