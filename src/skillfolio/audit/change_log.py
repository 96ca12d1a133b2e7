"""The portfolio's change log. It is a record of its own in the workbench, so it outlives the runs that it tells of."""

import datetime
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain

from pydantic import ValidationError

from skillfolio.audit.logged_diffs import NAMED_FIELDS, alert_events, diff_notes
from skillfolio.contracts.base import Contract, Sha256, describe_errors
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Change, Delta, Manifest, Root
from skillfolio.contracts.run import RunRecord
from skillfolio.contracts.skill_ids import label_of
from skillfolio.contracts.wiki import Event, LogEntry, time_of
from skillfolio.decisions.members import describe
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.secrets.redaction import redact
from skillfolio.skill.installer_files import has_hash
from skillfolio.text.display import counted, listed
from skillfolio.workbench.files import write_atomically
from skillfolio.workbench.pointers import Baseline, project_of_root
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import Workbench

FILE = "changelog.json"

# Of each kind, in one entry. The rest are counted.
_MOST_EVENTS = 200


class ChangeLog(Contract):
    # The last run that was taken in.
    through: str = ""
    # By root key: the manifest in which it was last seen.
    seen: dict[str, Sha256] = {}
    # By the id of each run that found a change, oldest first.
    runs: dict[str, tuple[LogEntry, ...]] = {}
    # By the key of a root that was taken away, as an uninstalled plugin is: the roots that it was last audited with.
    retired: dict[str, tuple[str, ...]] = {}

    def about(self, roots: Iterable[Root], until: str | None = None) -> tuple[LogEntry, ...]:
        """Other roots stay out: one workbench may serve a team's skills and a person's own."""
        keys = {root.key for root in roots}
        keys |= {key for key, beside in self.retired.items() if keys.intersection(beside)}
        return tuple(
            entry.model_copy(update={"at": time_of(name)})
            for name, entries in self.runs.items()
            for entry in entries
            if entry.root in keys and (until is None or name <= until)
        )


def read_log(workbench: Workbench, last: RunRecord, findings: VerifiedAnalysis | None = None) -> ChangeLog:
    """With the accepted runs up to `last` that it lacks: those of an older skillfolio, or of one that was killed."""
    path = workbench.path / FILE
    try:
        log = ChangeLog.model_validate_json(path.read_bytes()) if path.exists() else ChangeLog()
    except ValidationError as error:
        remedy = "Restore it, or delete it: the log is then made again from the runs that are still stored."
        raise StageFailure(Failure.SCHEMA_MISMATCH, f"{path} is damaged ({describe_errors(error)}).", remedy) from None
    if log.through == last.id:
        return log
    missed = sorted(name for name in os.listdir(workbench.path / "runs") if log.through < name < last.id)
    for name in (*missed, last.id):
        # A run that was pruned or damaged before it was taken in has nothing left to tell.
        with suppress(SkillfolioError):
            run = workbench.load_run(name)
            if run.status == "accepted" and name not in log.runs:
                log = _with_run(log, run, workbench, findings if name == last.id else None)
    return log.model_copy(update={"through": last.id})


def extend_log(workbench: Workbench, accepted: RunRecord, findings: VerifiedAnalysis) -> None:
    """Under the workbench's lock. A damaged log is left as it is, for the wiki to name: it must not stop an audit."""
    with suppress(StageFailure):
        write_atomically(
            workbench.path / FILE, read_log(workbench, accepted, findings).model_dump_json().encode(), durable=True
        )


def _with_run(log: ChangeLog, run: RunRecord, workbench: Workbench, findings: VerifiedAnalysis | None) -> ChangeLog:
    address, store = run.artifacts["manifest"], workbench.store
    header, delta = store.open(run.artifacts["delta"], Delta)
    chosen = header.inputs.get("previous")
    if delta.quiet and not chosen and address in log.seen.values():
        return log
    manifest = store.get(address, Manifest)
    roots = manifest.scope.roots
    keys = tuple(root.key for root in roots)
    earlier = {key: log.seen[key] for key in keys if key in log.seen}
    if earlier and not (delta.has_baseline and (not chosen or set(earlier.values()) == {chosen})):
        # Its delta is against a state that the owner chose, or against none, and would repeat or miss changes.
        events: Iterable[Event] = _since(earlier, manifest, store)
    else:
        events = _events(delta)
    events = _with_renames(list(events), earlier, manifest, store)
    date = datetime.date.fromisoformat(run.id[:8]) if earlier or delta.has_baseline else None
    events, skills = chain(alert_events(workbench, run, findings), events), manifest.by_id()

    def notes(event: Event) -> tuple[str, ...]:
        return diff_notes(workbench, run.id, skills[event.skill]) if event.change == "changed" else ()

    by_root = _by_root(events, roots)
    entries = tuple(
        _entry(root, None if _is_first_audit(root, own, earlier, manifest) else date, own, notes)
        for root, own in by_root.items()
    )
    return ChangeLog(
        seen=log.seen | dict.fromkeys(keys, address),
        runs=log.runs | {run.id: tuple(_with_versions(entry, manifest) for entry in entries)} if entries else log.runs,
        retired=log.retired | {root.key: keys for root in roots if root.retired},
    )


def _is_first_audit(root: Root, events: list[Event], earlier: dict[str, str], manifest: Manifest) -> bool:
    """Return whether a project is seen for the first time, beside roots such as the user's that were seen before."""
    if root.key in earlier or (project := project_of_root(root)) is None:
        return False
    if any(other.key in earlier and project_of_root(other) == project for other in manifest.scope.roots):
        return False
    # A clone is compared with its original, so not all of its skills are new.
    added = {event.skill for event in events if event.change == "added"}
    return added == {skill.id for skill in manifest.skills if label_of(skill.id) == root.label}


def _with_renames(events: list[Event], earlier: dict[str, str], manifest: Manifest, store: Store) -> list[Event]:
    """Turn a removal and an addition into a move, where the alerts take the two for one renamed skill."""
    added, removed = ({event.skill for event in events if event.change == kind} for kind in ("added", "removed"))
    if not (added and removed):
        return events
    from skillfolio.audit.history.changes import Changes

    roots = (root for root in manifest.scope.roots if root.key in earlier)
    baselines = {root.key: Baseline(run="", manifest=earlier[root.key], root=root) for root in roots}
    before = Changes(manifest, baselines, store).predecessors
    moves = [Event("moved", new, before[new].id) for new in sorted(added & before.keys()) if before[new].id in removed]
    paired = {("added", move.skill) for move in moves} | {("removed", move.detail) for move in moves}
    return [*(event for event in events if event[:2] not in paired), *moves]


def _with_versions(entry: LogEntry, manifest: Manifest) -> LogEntry:
    named = {event.skill for event in entry.events}
    versions = {skill.id: describe(skill).content for skill in manifest.skills if skill.id in named}
    return entry.model_copy(update={"versions": versions})


def _by_root(events: Iterable[Event], roots: tuple[Root, ...]) -> dict[Root, list[Event]]:
    """A removed skill may bear a label that no root has any more; it goes with the first."""
    labelled, found = {root.label: root for root in roots}, defaultdict(list)
    for event in events if roots else ():
        found[labelled.get(label_of(event.skill), roots[0])].append(event)
    return found


def _entry(
    root: Root, date: datetime.date | None, events: list[Event], notes: Callable[[Event], tuple[str, ...]]
) -> LogEntry:
    counts, kept = Counter[str](), []
    for event in events:
        counts[event.change] += 1
        if date and counts[event.change] <= _MOST_EVENTS:
            kept.append(Event(event.change, redact(event.skill), redact(event.detail), notes(event)))
    return LogEntry(root=root.key, label=root.label, date=date, counts=counts, events=tuple(kept))


def _events(delta: Delta) -> Iterator[Event]:
    yield from (Event("added", skill) for skill in delta.added)
    yield from (Event("changed", change.id, _what_changed(change)) for change in delta.changed)
    yield from (Event("moved", move.new, move.old) for move in delta.moved)
    yield from (Event("removed", skill) for skill in delta.removed)


def _what_changed(change: Change) -> str:
    if all(file.change == "line-endings" for file in change.files):
        return "line endings only"
    parts = [field for field in NAMED_FIELDS if field in change.fields]
    if set(change.fields) - {*NAMED_FIELDS, "body"}:
        parts.append("other frontmatter")
    if "body" in change.fields:
        parts.append("instructions")
    if files := {file.path for file in change.files if file.path.lower() != "skill.md"}:
        parts.append(counted(len(files), "bundled file"))
    return listed(parts, 7)


def _since(earlier: dict[str, str], manifest: Manifest, store: Store) -> Iterator[Event]:
    if not all(map(store.is_intact, set(earlier.values()))):
        return
    manifests = {address: store.get(address, Manifest) for address in set(earlier.values())}
    before = {
        record.path: record for key, at in earlier.items() for record in manifests[at].skills if key in record.roots
    }
    for skill in manifest.skills:
        was = before.pop(skill.path, None)
        if was is None or not has_hash(skill, was.hash):
            yield Event("changed" if was else "added", skill.id)
    yield from (Event("removed", skill.id) for skill in before.values())
