"""Finding the project that a path belongs to, and recognising it in a clone."""

import os
import re
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.inventory import Fingerprint
from skillfolio.projects import git

# `https://user@host:22/path`, or `user@host:path`.
_ADDRESS = re.compile(r"(?:\w+://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]*@)?([^/:]{2,}):)(.+)")


def agent_folder(path: Path) -> Path | None:
    """Return the outermost folder such as `.claude` whose `skills` folder holds a path."""
    downwards = (*reversed(path.parents), path)
    found = (above for above, below in pairwise(downwards) if below.name in {"skills", "skill"})
    return next((folder for folder in found if folder.name.startswith((".", "_agent"))), None)


def is_home(folder: Path) -> bool:
    return str(folder) == os.path.realpath(Path.home())


def project_of(folder: Path) -> Path | None:
    """Return the checkout that holds a real path, or else the folder that holds its agent folder. Never the home."""
    repository, agent = git.repository_of(folder), agent_folder(folder)
    return next((top for top in (repository, agent and agent.parent) if top and not is_home(top)), None)


@cache
def main_checkout(checkout: Path) -> Path:
    """Return the checkout itself, unless it is a linked worktree."""
    with suppress(OSError), open(checkout / ".git", "rb") as pointer:
        target = os.fsdecode(pointer.readline(4096)).strip().removeprefix("gitdir:").strip()
        if (folder := Path(os.path.realpath(checkout / target.replace("\0", "")))).parent.name == "worktrees":
            return _without_git_folder(folder.parent.parent)
    return checkout


def _without_git_folder(path: Path) -> Path:
    return path.parent if path.name == ".git" else path


def short_hash(name: Path | str) -> str:
    return sha256(os.fsencode(name))[:16]


def _ask(project: Path, *arguments: str) -> str:
    """An unreadable repository is then known by its folder alone."""
    with suppress(git.GitError):
        return os.fsdecode(git.run(project, *arguments)).strip() if git.has_repository(project) else ""
    return ""


@cache
def _origin(project: Path) -> str:
    if not (url := _ask(project, "config", "--get", "remote.origin.url")):
        return ""
    if not url.startswith("file://") and (address := _ADDRESS.fullmatch(url)):
        return short_hash(f"{address[1] or address[2]}/{address[3].strip('/').removesuffix('.git')}".lower())
    local = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
    return short_hash(main_checkout(_without_git_folder(Path(os.path.realpath(main_checkout(project) / local)))))


@cache
def web_address(project: Path) -> str:
    """Return where a browser shows the repository, without credentials. A fork gives that of its upstream."""
    url = _ask(project, "config", "--get", "remote.upstream.url") or _ask(
        project, "config", "--get", "remote.origin.url"
    )
    if not (address := _ADDRESS.fullmatch(url)):
        return ""
    # Only a web address's port is a browser's.
    port = re.match(r"https?://(?:[^/]*@)?[^/:]+(:\d+)/", url)
    place = (
        f"{(address[1] or address[2]).lower()}{port[1] if port else ''}/{address[3].strip('/').removesuffix('.git')}"
    )
    return f"https://{place}" if re.fullmatch(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?/[\w./-]+", place, re.ASCII) else ""


def _is_shallow(project: Path) -> bool:
    return _ask(project, "rev-parse", "--is-shallow-repository") != "false"


@cache
def fingerprint(project: Path) -> Fingerprint:
    first = "" if _is_shallow(project) else _ask(project, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
    return Fingerprint(folder=short_hash(main_checkout(project)), origin=_origin(project), first_commit=first)


@cache
def _has_commit(project: Path, commit: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{40,64}", commit) and _ask(project, "cat-file", "-t", commit))


def is_same_project(known: Fingerprint, project: Path, original: Path | None) -> bool:
    """Whether a project is the known one, a clone of it, or that project after a move.

    `original` is where the known one still lies, if anywhere. A shared first commit proves nothing while it is there,
    since projects made from one template share it too.
    """
    folder = short_hash(main_checkout(project))
    if folder == known.folder and not known.first_commit:
        return True
    origin, origins = _origin(project), {known.origin, _origin(original) if original else ""} - {""}
    if origin in {known.folder, *origins}:
        return True
    if folder == known.folder:
        return _has_commit(project, known.first_commit) or (not origin and _is_shallow(project))
    if folder in origins:
        return True
    if original or (origin and origins):
        return False
    return _has_commit(project, known.first_commit) or not (known.first_commit or origins or origin)
