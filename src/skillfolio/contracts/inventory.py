"""The inventory stage's input and output: roots, skills with their origin and project, and the delta."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from skillfolio.contracts.base import Contract, Payload, Sha256
from skillfolio.contracts.limits import DEFAULTS, Limits
from skillfolio.contracts.skill_ids import pack_of

# A lock file, provenance fields in the frontmatter, or the plugin that holds the skill.
Record = Literal["lock", "frontmatter", "plugin"]


class Origin(Contract):
    recorded_in: Record
    # A repository, an address, a local folder, or `plugin@marketplace`.
    source: str
    ref: str | None = None
    # Where the skill lies within the source.
    path: str | None = None
    # What a lock file holds of the folder as it was installed: a git tree id, or the installer's own SHA-256.
    digest: str | None = None
    # In seconds since 1970: when a lock file says that it was first installed, and last fetched.
    installed: int | None = None
    updated: int | None = None


class Fingerprint(Contract):
    """Identifies a project, or a root outside any project, without naming a path or an address."""

    # A short hash of the real path. A worktree has that of its main checkout.
    folder: str
    project: bool = True
    # A short hash of the repository that it was cloned from.
    origin: str = ""
    first_commit: str = ""


class Site(NamedTuple):
    """What the folders above a skill say about who loads it. An empty field sets no limit."""

    # The project or package in which it is loaded.
    base: str = ""
    # An agent's folder such as `.claude`, or `source` for a `skills` folder beside one.
    folder: str = ""
    # The main checkout of its repository, and its own checkout. They differ in a worktree.
    repository: str = ""
    checkout: str = ""

    def covers(self, other: "Site") -> bool:
        """Whether a skill here is loaded wherever one at the other site is."""
        same_folder = self.folder == other.folder or not (self.folder and other.folder)
        same_checkout = self.checkout == other.checkout or self.repository != other.repository
        above = not self.base or f"{other.base}/".startswith(f"{self.base}/")
        return same_folder and same_checkout and above

    def meets(self, other: "Site") -> bool:
        """Whether an agent can load skills from both at once."""
        return self.covers(other) or other.covers(self)


Tier = Literal["native", "compatible", "export-only", "custom"]


class Root(Contract):
    label: str
    path: str
    provider: str
    tier: Tier
    scope: str
    # Names the root's baseline: its real path, but for a plugin, whose path changes with its version.
    key: str
    # Skills with an agent in common are loaded together.
    agents: tuple[str, ...]
    # Other paths that lead to this folder.
    aliases: tuple[str, ...] = ()
    # Taken away on purpose, as an uninstalled plugin is.
    retired: bool = False


class Problem(Contract):
    path: str
    code: str
    message: str
    line: int | None = None
    # Whether it leaves the inventory incomplete.
    blocking: bool = False


class Skipped(Contract):
    path: str
    reason: str


class FileRecord(NamedTuple):
    path: str
    sha256: str
    size: int
    executable: bool
    # The hash with LF line endings, where that is another one.
    lf_sha256: Sha256 | None


class History(Contract):
    """What git knows of a skill's SKILL.md as it is on disk. Versions are blob ids."""

    blob: str
    repository: str | None = None
    # In seconds since 1970: the file's first commit, and the commit of its present content.
    added: int | None = None
    committed: int | None = None
    earlier: tuple[str, ...] = ()
    # It lies in a repository whose history git could not give in full.
    unreadable: bool = False


class SkillRecord(Contract):
    id: str
    path: str
    name: str
    description: str
    hash: Sha256
    # `partial`: some file could not be read, so the skill is listed but not compared.
    state: Literal["read", "recovered", "partial"]
    entry: str
    files: tuple[FileRecord, ...]
    # A short hash for each frontmatter field and for the body.
    fields: dict[str, str]
    document: Sha256
    notes: tuple[Problem, ...]
    locations: tuple[str, ...]
    roots: tuple[str, ...]
    agents: tuple[str, ...]
    history: History | None
    origin: Origin | None = None
    # None where no installer's digest can tell.
    edited_since_install: bool | None = None
    # The codes of the static check's errors. None in a manifest of 0.1.0.
    check_errors: tuple[str, ...] | None = None
    # One for each way to it from a root that was given by path. Empty where the layout sets no limit.
    sites: tuple[Site, ...] = ()
    # An installer's records in its folder. They are in neither `files` nor `hash`.
    installer_files: tuple[FileRecord, ...] = ()
    # Conflict markers, Git LFS pointers and links checked out as text, other than those under `notes`.
    checkout_faults: tuple[Problem, ...] = ()

    @property
    def folder(self) -> str:
        return self.path.replace("\\", "/").rpartition("/")[2]

    @property
    def pack(self) -> str:
        """The id of the folder that holds this skill."""
        return pack_of(self.id)

    @property
    def may_be_edited(self) -> bool:
        """Whether it fails to match its lock file's digest, with nothing to show why."""
        return self.edited_since_install is None and bool(self.origin and self.origin.digest)

    def shares_a_site(self, other: "SkillRecord") -> bool:
        return not (self.sites and other.sites) or any(a.meets(b) for a in self.sites for b in other.sites)

    def is_loaded_with(self, other: "SkillRecord") -> bool:
        """Copies for which this is false are mirrors."""
        return not set(self.agents).isdisjoint(other.agents) and self.shares_a_site(other)

    @property
    def history_unreadable(self) -> bool:
        return self.history is not None and self.history.unreadable

    def same_for_analysis(self, other: "SkillRecord | None") -> bool:
        facts = ("hash", "document", "name", "state", "agents", "sites", "history", "origin", "edited_since_install")
        return other is not None and all(getattr(self, fact) == getattr(other, fact) for fact in facts)


class ListCosts(Contract):
    """What one agent's skill list takes, in estimated tokens."""

    # By real folder, for each skill that is on the list.
    skills: dict[str, int]
    # How far the list is past its budget. The agent cuts that much, so taking it off saves nothing.
    excess: int
    has_descriptions: bool
    # The list and its budget in characters, and how many skills the agent therefore shortens or leaves out.
    size: int
    limit: int | None
    cut: int
    # The names of the skills in its folders that it cannot load. One inside another skill is not counted,
    # and neither is a backup of one that it can load.
    unloadable: tuple[str, ...]
    # By real folder: why it cannot load a skill, or takes another of that name.
    skipped: dict[str, str] = {}
    # By the real folder of a copy that `fit` took off the list: its original's folder, if that is gone.
    stranded: dict[str, str] = {}


class Scope(Contract):
    """What may be read, and what agents' settings and lock files say of it."""

    roots: tuple[Root, ...]
    link_roots: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    # By a skill's real folder: the agents of its roots that have it disabled or cannot reach it.
    left_out_by: dict[str, tuple[str, ...]] = {}
    # By a skill's real folder: its entry in an installer's lock file.
    locked: dict[str, Origin] = {}
    # By a skill's real folder: the lock file that holds that entry.
    lock_files: dict[str, str] = {}
    # For each agent that is installed or was asked for. None where roots were given by path, with no agent.
    lists: dict[str, ListCosts] | None = None

    def shows_descriptions(self, agents: Iterable[str]) -> bool:
        """Return False only if the lists of these agents are known, and all hold names alone."""
        known = [self.lists[agent] for agent in agents if self.lists and agent in self.lists]
        return not known or any(costs.has_descriptions for costs in known)


class Manifest(Payload):
    kind = "manifest"
    producer = "inventory"
    companions = ("delta",)
    long_fields = ("skills",)

    scope: Scope
    skills: tuple[SkillRecord, ...]
    skipped: tuple[Skipped, ...]
    problems: tuple[Problem, ...]
    # Those under which it was taken.
    limits: Limits = DEFAULTS

    @property
    def complete(self) -> bool:
        return not any(problem.blocking for problem in self.problems)

    @property
    def out_of_reach(self) -> set[str]:
        """The paths under which a missing skill is not known to be removed."""
        blocked = {problem.path for problem in self.problems if problem.blocking}
        return blocked | {entry.path for entry in self.skipped if entry.reason == "excluded"}

    def by_id(self) -> dict[str, SkillRecord]:
        return {skill.id: skill for skill in self.skills}

    def unchanged_since(self, earlier: "Manifest") -> set[str]:
        before = earlier.by_id()
        return {skill.id for skill in self.skills if skill.same_for_analysis(before.get(skill.id))}


class FileChange(Contract):
    path: str
    change: Literal["added", "removed", "content", "line-endings", "run-bit"]


class Change(Contract):
    id: str
    files: tuple[FileChange, ...]
    fields: tuple[str, ...]


class Move(Contract):
    old: str
    new: str


class Delta(Payload):
    kind = "delta"
    producer = "inventory"
    made_from = ("manifest",)

    has_baseline: bool
    added: tuple[str, ...]
    changed: tuple[Change, ...]
    moved: tuple[Move, ...]
    removed: tuple[str, ...]
    unchanged: tuple[str, ...]
    # Known before, but unreadable or excluded now.
    unread: tuple[str, ...]

    @property
    def quiet(self) -> bool:
        return self.has_baseline and not (self.added or self.changed or self.moved or self.removed or self.unread)


def file_changes(old: tuple[FileRecord, ...], new: tuple[FileRecord, ...]) -> tuple[FileChange, ...]:
    before, after = {file.path: file for file in old}, {file.path: file for file in new}
    changes = []
    for path in sorted(before.keys() | after.keys()):
        was, now = before.get(path), after.get(path)
        if was is None or now is None:
            changes.append(FileChange(path=path, change="added" if now else "removed"))
            continue
        if was.sha256 != now.sha256:
            same_text = (was.lf_sha256 or was.sha256) == (now.lf_sha256 or now.sha256)
            changes.append(FileChange(path=path, change="line-endings" if same_text else "content"))
        if was.executable != now.executable:
            changes.append(FileChange(path=path, change="run-bit"))
    return tuple(changes)
