"""Read-only questions to git. No command here lets a downloaded repository start a program or reach a host."""

import hashlib
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text

TIMEOUT_SECONDS = 30

_GIT = ("git", "--no-pager", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_SAFE_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


class GitError(SkillfolioError):
    code = "git_unreadable"

    def __init__(self, repository: Path, said: str) -> None:
        cause = f"git cannot read {to_text(repository)}: {said.rstrip('.')}."
        super().__init__(cause, "Make `git log` work in that folder, and run again.")


def repository_of(path: Path) -> Path | None:
    """Return the top folder of the checkout that holds a path. It does not start git."""
    return next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)


def run(repository: Path, *arguments: str | Path, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    """Return a command's output, or raise GitError. Never use one that runs filters, such as `status` or `diff`."""
    # Inside a git hook, inherited variables would point at another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [*_GIT, "-C", repository, *arguments],
            input=stdin,
            capture_output=True,
            env=environment | _SAFE_ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": str(repository.parent)},
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GitError(repository, f"it gave no answer in {TIMEOUT_SECONDS} seconds") from None
    except OSError as error:
        raise GitError(repository, f"it could not be started ({error.strerror})") from None
    if done.returncode not in ok:
        raise GitError(repository, to_text(os.fsdecode(done.stderr)).strip().partition("\n")[0].removeprefix("fatal: "))
    return done.stdout


def has_repository(folder: Path) -> bool:
    """Whether a `.git` is a repository or a pointer to one. An empty folder of that name only marks a project's top."""
    return (folder / ".git").is_file() or (folder / ".git" / "HEAD").is_file()


def _names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def tracked(repository: Path) -> dict[Path, bytes]:
    """Return the object id of every file, link and submodule in a checkout's index."""
    listing = run(repository, "ls-files", "--stage", "-z") if has_repository(repository) else b""
    entries = (entry.partition(b"\t") for entry in listing.split(b"\0") if entry)
    return {repository / os.fsdecode(name): facts.split()[1] for facts, _, name in entries}


def ignored(paths: Iterable[Path]) -> set[Path]:
    """Return those of the real paths that their checkouts ignore. They need not exist."""
    by_repository = defaultdict(list)
    for path in paths:
        if (repository := repository_of(path.parent)) and has_repository(repository):
            by_repository[repository].append(b"./" + os.fsencode(path.relative_to(repository)))
    return {
        repository / name
        for repository, names in by_repository.items()
        for name in _names(run(repository, "check-ignore", "-z", "--stdin", stdin=b"\0".join(names), ok=(0, 1)))
    }


def blob_ids(data: bytes) -> set[bytes]:
    """Return the ids under which git may store a file: as it is, and with LF line endings."""
    blobs = (b"blob %d\0%b" % (len(form), form) for form in (data, data.replace(b"\r\n", b"\n")))
    return {hashlib.sha1(blob, usedforsecurity=False).hexdigest().encode() for blob in blobs}
