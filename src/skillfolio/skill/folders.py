"""What a folder holds, under the rules for clutter, exclusions and links."""

import fnmatch
import os
import re
import shlex
import stat
from contextlib import suppress
from dataclasses import dataclass, field

from skillfolio.contracts.inventory import Problem, Scope, Skipped
from skillfolio.contracts.limits import Name, how_to_raise, in_force, the_limit
from skillfolio.contracts.paths import composed, from_text, is_within, to_text
from skillfolio.skill import installer_files
from skillfolio.skill.walk import Folder, walk

ENTRY = "SKILL.md"
EXCLUDE_REMEDY = "add it to `exclude` in skillfolio.toml"

CLUTTER = frozenset(
    {".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"}
    | installer_files.FOLDERS
)
# In these, a `skill.md` is a page about skills, not a misnamed skill.
_RESOURCE_FOLDERS = frozenset({"assets", "commands", "docs", "examples", "references", "rules", "scripts", "templates"})


class PathFilter:
    """Answers what may be read."""

    def __init__(self, scope: Scope) -> None:
        self._roots = [from_text(root.path) for root in scope.roots if not root.retired]
        self._allowed = [*self._roots, *map(from_text, scope.link_roots)]
        globs = [composed(from_text(text)).removeprefix("./").removeprefix("**/").rstrip("/") for text in scope.exclude]
        # A path that was pasted from a message may hold brackets, so each pattern also matches as plain text.
        patterns = [pattern for glob in globs for pattern in (fnmatch.translate(glob), rf"{re.escape(glob)}\Z")]
        self._excluded = re.compile("|".join(patterns)) if patterns else None

    def allows(self, real_path: str) -> bool:
        return any(is_within(real_path, folder) for folder in self._allowed)

    def excludes(self, path: str) -> bool:
        """A pattern matches a whole absolute path, or any end of a path within its root."""
        if self._excluded is None:
            return False
        parts = composed(path[len(self._top(path)) :]).strip(os.sep).split(os.sep)
        return any(map(self._excluded.match, [composed(path), *("/".join(parts[at:]) for at in range(len(parts)))]))

    def excludes_on_the_way(self, path: str) -> bool:
        """A link can jump past an excluded folder, so the folders above its target count too."""
        top = self._top(path)
        while not self.excludes(path):
            if len(path := os.path.dirname(path)) <= len(top):
                return False
        return True

    def _top(self, path: str) -> str:
        holders = [root for root in self._roots if is_within(path, root)]
        holders = holders or [folder for folder in self._allowed if is_within(path, folder)]
        return min(holders, key=len, default=path)


@dataclass
class Remarks:
    """Whatever was passed over."""

    problems: list[Problem] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def problem(self, path: str, code: str, message: str, *, blocking: bool) -> None:
        self.problems.append(Problem(path=to_text(path), code=code, message=message, blocking=blocking))

    def unreadable(self, path: str, reason: str | None) -> None:
        message = f"It cannot be read ({reason}). Make it readable, or {EXCLUDE_REMEDY}."
        self.problem(path, "unreadable", message, blocking=True)

    def past_limit(self, path: str, name: Name) -> None:
        message = f"It is past {the_limit(name)}. {how_to_raise(name)}, or {EXCLUDE_REMEDY}."
        self.problem(path, "unreadable", message, blocking=True)

    def skip(self, path: str, reason: str) -> None:
        self.skipped.append(Skipped(path=to_text(path), reason=reason))


@dataclass
class Listing:
    """The children of one folder by name, each with its real path."""

    folder: Folder
    files: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    links: set[str] = field(default_factory=set)
    clutter: list[str] = field(default_factory=list)


def entry_among(names: "list[str] | dict[str, str]") -> str | None:
    return ENTRY if ENTRY in names else min((name for name in names if name.lower() == "skill.md"), default=None)


def is_skill(folder: str) -> bool:
    try:
        entry = entry_among(os.listdir(folder))
    except OSError:
        return False
    return entry is not None and not os.path.isdir(os.path.join(folder, entry))


def list_folder(path: str, path_filter: PathFilter, remarks: Remarks) -> Listing:
    return _listing_of(Folder(path), path_filter, remarks)


def _listing_of(folder: Folder, path_filter: PathFilter, remarks: Remarks) -> Listing:
    listing = Listing(folder)
    if folder.is_past_limit:
        remarks.past_limit(folder.path, "folder_entries")
    elif folder.error:
        remarks.unreadable(folder.path, folder.error.strerror)
    for child in folder.children:
        if _is_clutter(child):
            listing.clutter += [] if path_filter.excludes(child.path) else [child.name]
            if child.is_dir(follow_symlinks=False):
                remarks.skip(child.path, "clutter")
        elif path_filter.excludes(child.path):
            remarks.skip(child.path, "excluded")
        elif child.is_symlink():
            _add_link(child, listing, path_filter, remarks)
        elif child.is_dir():
            listing.folders[child.name] = child.path
        elif child.is_file():
            listing.files[child.name] = child.path
        else:
            _note_special(child, remarks)
    return listing


def _is_clutter(child: os.DirEntry[str]) -> bool:
    if child.name in {"venv", "env"}:
        return os.path.exists(os.path.join(child.path, "pyvenv.cfg"))
    if child.name == installer_files.META:
        return not child.is_symlink() and installer_files.is_installer_file(child.path)
    return child.name in CLUTTER or child.name.startswith("._")


def _add_link(link: os.DirEntry[str], listing: Listing, path_filter: PathFilter, remarks: Remarks) -> None:
    target = os.path.realpath(link.path)
    try:
        mode = os.stat(link.path).st_mode
    except PermissionError as error:
        remarks.unreadable(link.path, error.strerror)
        return
    except OSError:
        message = f"The link is broken ({to_text(target)}). Repair or delete it."
        remarks.problem(link.path, "dangling-link", message, blocking=False)
        return
    if path_filter.excludes_on_the_way(target):
        remarks.skip(link.path, "excluded")
    elif not path_filter.allows(target):
        folder = to_text(target if stat.S_ISDIR(mode) else os.path.dirname(target))
        message = (
            f"The link leads out of the roots, to {to_text(target)}, and was not followed. "
            f"Pass --allow-link-root {shlex.quote(folder)}, or {EXCLUDE_REMEDY}."
        )
        remarks.problem(link.path, "link-escapes", message, blocking=True)
    elif stat.S_ISDIR(mode) or stat.S_ISREG(mode):
        (listing.folders if stat.S_ISDIR(mode) else listing.files)[link.name] = target
        listing.links.add(link.name)
    else:
        _note_special(link, remarks)


def _note_special(child: os.DirEntry[str], remarks: Remarks) -> None:
    if entry_among([child.name]):
        remarks.unreadable(child.path, "not a regular file")
    else:
        remarks.problem(child.path, "special-file", "It is a pipe, socket or device, and was left out.", blocking=False)


@dataclass
class Package:
    # Real paths by posix name within the skill.
    files: dict[str, str] = field(default_factory=dict)
    # Skills inside this one, whose files are not its own: real paths by where they appear.
    children: dict[str, str] = field(default_factory=dict)
    link_targets: list[str] = field(default_factory=list)
    # The files and folders that were left out as clutter, by posix name.
    clutter: set[str] = field(default_factory=set)
    # The limit that it is past. Then it has no files, since a part must not be taken for the whole.
    past: Name | None = None


def size_of(path: str) -> int:
    """Whoever reads the file will name its fault."""
    with suppress(OSError):
        return os.stat(path).st_size
    return 0


def _is_child_skill(name: str, path: str) -> bool:
    return is_skill(path) and (name.partition("/")[0] not in _RESOURCE_FOLDERS or ENTRY in os.listdir(path))


def list_package(folder: str, path_filter: PathFilter, remarks: Remarks, listing: Listing | None = None) -> Package:
    """`listing` is that of the folder itself, if the caller has it already."""
    listing = listing or list_folder(folder, path_filter, remarks)
    package, limits, size = Package(), in_force(), 0
    problems_before = len(remarks.problems)
    # Each folder is entered once through a link, so that links can neither loop nor multiply.
    linked: set[str] = set()
    for current in walk(listing.folder):
        prefix, here, current.subfolders = current.prefix, current.path, {}
        found = _listing_of(current, path_filter, remarks) if prefix else listing
        if not package.past and len(package.files) + len(found.files) > limits.skill_files:
            package.past = "skill_files"
        # Past a limit, the walk goes on only for the skills inside this one.
        if not package.past:
            package.files |= {prefix + name: path for name, path in found.files.items()}
            size += sum(map(size_of, found.files.values()))
            package.past = "skill_bytes" if size > limits.skill_bytes else None
        package.clutter.update(prefix + name for name in found.clutter)
        package.link_targets += [found.files.get(name) or found.folders[name] for name in sorted(found.links)]
        for name, path in found.folders.items():
            if name in found.links and (is_within(here, path) or is_within(folder, path) or path in linked):
                remarks.skip(os.path.join(here, name), "link to a folder already read")
            elif _is_child_skill(prefix + name, path):
                package.children[os.path.join(here, name)] = path
            elif prefix.count("/") >= limits.folder_depth:
                remarks.past_limit(path, "folder_depth")
            else:
                linked.update([path] if name in found.links else [])
                current.subfolders[name] = path
    remarks.problems[problems_before:] = sorted(remarks.problems[problems_before:], key=lambda problem: problem.path)
    if package.past:
        package.files.clear()
        remarks.past_limit(folder, package.past)
    return package
