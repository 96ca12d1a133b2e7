"""Where a skill came from: installers' lock files, and the fields that `gh skill` writes."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from skillfolio.contracts.inventory import Origin, Record
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config import ConfigFiles, Machine, dig, strings
from skillfolio.providers.roots import fixed_places
from skillfolio.secrets.redaction import redact

SOURCE_FIELDS = ("metadata.github-repo", "metadata.local-path")

_DIGEST = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@|\?.*")
_MOST_CHARACTERS = 500


def make_origin(recorded_in: Record, source: str, ref: str = "", path: str = "", digest: str = "") -> Origin:
    source, ref, path = (redact(_CREDENTIALS.sub("", text))[:_MOST_CHARACTERS] for text in (source, ref, path))
    usable = digest if _DIGEST.fullmatch(digest) else None
    return Origin(recorded_in=recorded_in, source=source, ref=ref or None, path=path or None, digest=usable)


def origin_in(fields: Mapping[str, str]) -> Origin | None:
    source = next(filter(None, map(fields.get, SOURCE_FIELDS)), None)
    if source is None:
        return None
    owner, ref, path = (fields.get(f"metadata.github-{key}", "") for key in ("owner", "ref", "path"))
    return make_origin("frontmatter", f"{owner}/{source}" if owner and "/" not in source else source, ref, path)


USER_LOCK = ".skill-lock.json"
PROJECT_LOCK = "skills-lock.json"


class Installs(NamedTuple):
    """By real folder: its entry in a lock file, and that file."""

    origins: dict[str, Origin]
    lock_files: dict[str, str]


def read_installs(roots: Iterable[str], machine: Machine, files: ConfigFiles) -> Installs:
    """An entry names a skill, not a path, so it stands for each copy of that name in its reach."""
    roots = set(roots)
    reals = {os.path.realpath(root) for root in roots}
    found: dict[str, Origin] = {}
    lock_files: dict[str, str] = {}
    for lock, homes in _locks(roots, machine):
        homes = [home for home in homes if os.path.isdir(home)]
        if not any(_overlap(os.path.realpath(home), real) for home in homes for real in reals):
            continue
        scanned = sorted(home for home in homes if any(is_within(os.path.realpath(home), real) for real in reals))
        for name, origin in _entries(lock, files):
            folders = [home / spelling for home in homes for spelling in sorted(_folder_names(name))]
            present = [to_text(os.path.realpath(folder)) for folder in folders if os.path.isdir(folder)]
            found |= dict.fromkeys(present, origin)
            lock_files |= dict.fromkeys(present, to_text(lock))
            if scanned and folders and not any(map(os.path.lexists, folders)):
                message = f"{to_text(lock)} lists {name}, whose folder is gone. Install it again, or delete the entry."
                files.report(scanned[0] / folders[0].name, "missing-install", message)
    return Installs(dict(sorted(found.items())), dict(sorted(lock_files.items())))


def _overlap(first: str, other: str) -> bool:
    return is_within(first, other) or is_within(other, first)


def _locks(roots: set[str], machine: Machine) -> Iterator[tuple[Path, list[Path]]]:
    """Each lock file, with the folders into which its skills are installed. A later one overrules an earlier."""
    state = machine.from_variable("XDG_STATE_HOME")
    own = [machine.home / ".agents" / USER_LOCK, *([state / "skills" / USER_LOCK] if state else [])]
    for lock in filter(os.path.lexists, own):
        rules = ((rule, agent) for agent in AGENTS.values() for rule in agent.roots if rule.scope == "user")
        yield lock, list({place.path for rule, agent in rules for place in fixed_places(rule, agent, machine)})
    # A root may be a project, an agent's folder in it, that folder's `skills`, or one skill.
    for folder in sorted({near for root in map(Path, roots) for near in (root, *root.parents[:3])}):
        if os.path.lexists(lock := folder / USER_LOCK) and lock not in own:
            yield lock, [folder / "skills"]
        if os.path.lexists(lock := folder / PROJECT_LOCK):
            yield lock, [folder / home for home in ("skills", *glob.glob(".*/skills", root_dir=folder))]


def _entries(lock: Path, files: ConfigFiles) -> Iterator[tuple[str, Origin]]:
    skills = files.table(lock).get("skills", {})
    if not isinstance(skills, dict):
        files.complain(lock, "Its `skills` is not an object.")
        return
    for name, entry in skills.items():
        if not (source := _text(entry, "source", "sourceUrl")):
            files.complain(lock, f"Its entry for {name} names no source.")
            continue
        ref, digest = _text(entry, "pinnedRef", "ref"), _text(entry, "computedHash", "skillFolderHash")
        dates = {"installed": _time(entry, "installedAt"), "updated": _time(entry, "updatedAt")}
        yield name, make_origin("lock", source, ref, _text(entry, "skillPath"), digest).model_copy(update=dates)


def _text(entry: Any, *keys: str) -> str:
    return next((value for key in keys for value in strings(dig(entry, key))), "")


def _time(entry: Any, key: str) -> int | None:
    try:
        time = datetime.fromisoformat(_text(entry, key))
    except ValueError:
        return None
    return int(time.replace(tzinfo=time.tzinfo or UTC).timestamp())


def _folder_names(name: str) -> set[str]:
    """`Code Review` is installed as `code-review`."""
    spellings = {name, re.sub(r"[^a-z0-9._]+", "-", name.lower()).strip(".-")}
    return {spelling for spelling in spellings if spelling.strip(".") and not re.search(r"[/\\\0]", spelling)}
