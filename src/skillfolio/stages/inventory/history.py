"""What git knows of each SKILL.md. It goes into the manifest, so later stages never ask git."""

import os
import shutil
import subprocess
from collections import defaultdict
from functools import cache

from skillfolio.contracts.inventory import History
from skillfolio.contracts.paths import to_text
from skillfolio.skill.folders import ENTRY
from skillfolio.workbench.cache import Cache

MAX_COMMITS = 5000
MAX_VERSIONS = 30
GIT_SECONDS = 30

# A downloaded repository's own configuration must not be able to start a program or reach a host.
_GIT = ("git", "--no-pager", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_LOG = ("log", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature", "--no-ext-diff", "--no-textconv", "-z")
_SAFE_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}

Versions = list[tuple[int, str]]


@cache
def _repository(folder: str) -> str | None:
    if os.path.lexists(os.path.join(folder, ".git")):
        return folder
    parent = os.path.dirname(folder)
    return None if parent == folder else _repository(parent)


def _git(repository: str, *arguments: str) -> bytes:
    # Inside a git hook, inherited variables would point at another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        command = [*_GIT, "-C", repository, *arguments]
        return subprocess.check_output(
            command,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=environment | _SAFE_ENVIRONMENT,
            timeout=GIT_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return b""


def _versions(repository: str, logs: Cache) -> dict[str, Versions]:
    """For each SKILL.md's path: when it took which content, newest first."""
    head = _git(repository, "rev-parse", "HEAD").decode().strip()
    if not head:
        return {}
    log = dict(logs.read([head])).get(head)
    if log is None:
        log = _git(repository, *_LOG, f"--max-count={MAX_COMMITS}", "--format=%at", head, "--", f"*{ENTRY}")
        logs.write({head: log} if log else {})
    versions: dict[str, Versions] = defaultdict(list)
    fields, when = iter(log.split(b"\0")), 0
    for field in map(bytes.strip, fields):
        if field.startswith(b":"):
            versions[os.fsdecode(next(fields))].append((when, field.split()[3].decode()))
        elif field.isdigit():
            when = int(field)
    return versions


def histories(blobs: dict[str, str], logs: Cache) -> dict[str, History]:
    """By skill folder, given the blob id of each one's SKILL.md."""
    repositories = {folder: _repository(folder) for folder in blobs} if shutil.which("git") else {}
    versions = {path: _versions(path, logs) for path in set(repositories.values()) if path}
    found = {}
    for folder, blob in blobs.items():
        found[folder] = History(blob=blob)
        if repository := repositories.get(folder):
            path = os.path.join(folder, ENTRY)[len(repository) :].replace(os.sep, "/").lstrip("/")
            past = versions[repository].get(path, [])[:MAX_VERSIONS]
            found[folder] = History(
                blob=blob,
                repository=to_text(repository),
                committed=past[0][0] if past and past[0][1] == blob else None,
                earlier=tuple(version for _, version in past if version != blob),
            )
    return found
