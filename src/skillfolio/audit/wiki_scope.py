"""Which skills, changes and decisions a wiki shows. In a repository it shows only that repository."""

from collections.abc import Iterable
from pathlib import Path

from skillfolio.audit.checkout import Checkout
from skillfolio.audit.wiki_records import limited
from skillfolio.contracts.decisions import Decision
from skillfolio.contracts.inventory import Manifest, Root
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.skill_ids import label_of
from skillfolio.contracts.wiki import (
    LogEntry,
    SyncRecord,
)
from skillfolio.output.sharing import sanitized
from skillfolio.projects import git
from skillfolio.projects.locate import agent_folder, is_home
from skillfolio.skill.folders import ENTRY


class WikiScope:
    def __init__(self, folder: Path, manifest: Manifest, *, all_skills: bool) -> None:
        repository = git.repository_of(folder)
        roots = self._all_roots = manifest.scope.roots
        self._in_repository = repository is not None
        self._is_limited = not (all_skills or repository is None)
        if all_skills or repository is None:
            self._roots, self.hidden = set(roots), frozenset[str]()
            return
        entries = {skill.id: Path(from_text(skill.path), skill.entry) for skill in manifest.skills}
        own = {skill: entry for skill, entry in entries.items() if entry.is_relative_to(repository)}
        ignored = git.ignored(own.values())
        shown = {skill for skill, entry in own.items() if entry not in ignored}
        self._roots = {root for root in roots if Path(from_text(root.path)).is_relative_to(repository)}
        if not own:
            # A repository that holds only the wiki is for the folders that the owner named.
            self._roots = set(filter(_was_named, roots))
            keys = {root.key for root in self._roots}
            shown = {skill.id for skill in manifest.skills if keys.intersection(skill.roots)}
        self.hidden = frozenset(entries.keys() - shown)
        self._roots -= {root for root in self._roots if _holds_only(self.hidden, root, manifest)}

    @property
    def roots(self) -> list[Root]:
        return [root for root in self._all_roots if root in self._roots]

    @property
    def is_personal(self) -> bool:
        """Whether its pages may depend on this machine's settings."""
        return not self._in_repository

    def records(self, records: Iterable[SyncRecord], labels: tuple[str, ...]) -> list[SyncRecord]:
        """In a repository, a root that this run lacks may be a teammate's. Elsewhere only `labels` stay."""
        refused = {root.label for root in self._all_roots} - {root.label for root in self._roots}
        hidden, refused, labels = (
            set(map(sanitized, self.hidden)),
            set(map(sanitized, refused)),
            tuple(map(sanitized, labels)),
        )

        def keeps(skill: str) -> bool:
            is_private = skill in hidden or label_of(skill) in refused
            return not is_private and (self._in_repository or skill.startswith(labels))

        return list(limited(records, keeps))

    def log(self, entries: Iterable[LogEntry]) -> tuple[LogEntry, ...]:
        if not self._is_limited:
            return tuple(entries)
        keys = {root.key for root in self._roots}
        return tuple(
            entry.model_copy(
                update={"events": tuple(event for event in entry.events if event.skill not in self.hidden)}
            )
            for entry in entries
            if entry.root in keys
        )

    def outdated(self, checkout: Checkout) -> tuple[str, ...]:
        """Return the skills that have come, gone or changed since the run, of those that the wiki would show."""
        added = {folder / ENTRY: skill for folder, skill in checkout.added(self.roots).items()}
        ignored = git.ignored(added) if self._is_limited else set()
        changed = {*checkout.changed(), *(skill for entry, skill in added.items() if entry not in ignored)}
        return tuple(sorted(map(sanitized, changed - self.hidden)))

    def shows(self, decision: Decision) -> bool:
        """A member that is gone is judged by its root."""
        if not self._is_limited:
            return True
        labels = {root.label for root in self._roots}
        members = decision.members.items()
        return all(now not in self.hidden if now else label_of(was) in labels for was, now in members)


def _was_named(root: Root) -> bool:
    """By path or in the settings, and not an agent's folder in the home."""
    folder = agent_folder(Path(from_text(root.path)))
    return root.scope == "path" and not (folder and is_home(folder.parent))


def _holds_only(hidden: frozenset[str], root: Root, manifest: Manifest) -> bool:
    skills = {skill.id for skill in manifest.skills if root.key in skill.roots}
    return bool(skills) and skills <= hidden
