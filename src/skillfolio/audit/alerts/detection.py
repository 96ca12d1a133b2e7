"""Raise the alerts of a run's changes, and keep the earlier ones whose cause is still there."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from skillfolio.audit.alerts.dangling import dangling_names, still_dangling
from skillfolio.audit.alerts.evidence import Detected, Facts
from skillfolio.audit.alerts.loading import loading_changes, still_so
from skillfolio.audit.alerts.lost_edits import lost_edit, still_lost
from skillfolio.audit.alerts.neighbours import new_duplicates, still_duplicate, still_taken, taken_requests
from skillfolio.audit.alerts.storage import ranked
from skillfolio.audit.alerts.verification import fault_in
from skillfolio.audit.history.changes import Changes
from skillfolio.audit.history.edits import VersionLines
from skillfolio.audit.history.own_writes import OwnWrites
from skillfolio.contracts.alerts import ALERT_PREFIX, Alert, AlertKind, Cause
from skillfolio.contracts.failures import StageFailure
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.relations import Relation
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.workbench.history import Version
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.pool import in_batches

_BATCH = 25
_NAME_FORMAT = "invalid_name_format"
_CONVENTION_FROM = 3


@dataclass
class Detection:
    run: str
    changes: Changes
    findings: VerifiedAnalysis
    # The baselines' alerts, with those of skills that were removed before.
    earlier: Sequence[Alert]
    earlier_relation: Callable[[str, str], Relation]
    workbench: Workbench
    settings: Settings

    def alerts(self) -> tuple[Alert, ...]:
        carried = list(filter(None, map(self._carried, self.earlier)))
        merged: dict[tuple[AlertKind, str, str], Detected] = {}
        for found in self._detected():
            key = found.kind, found.skill.id, found.causes[0].key if found.kind is AlertKind.OVER_BUDGET else ""
            merged[key] = found._replace(causes=merged[key].causes + found.causes) if key in merged else found
        return ranked((*map(self._raised, merged.values()), *carried))

    def dormant(self) -> tuple[Alert, ...]:
        """Return the alerts of removed skills, for as long as the history could bring those back."""
        present = {skill.path for skill in self.changes.manifest.skills} | self.changes.successors.keys()
        just_removed = {was.path for was, now, _ in self.changes.skills if was and not now}
        absent = (alert for alert in self.earlier if alert.path not in present)
        return ranked(
            alert
            for alert in absent
            if alert.kind is not AlertKind.OVER_BUDGET and (alert.path in just_removed or self._versions(alert.path))
        )

    @cached_property
    def _returned(self) -> dict[str, SkillRecord]:
        """By folder: the last version of each removed skill that a restore or a rollback brought back."""
        last = ((now, version.record) for now in self._added.values() for version in self._versions(now.path)[:1])
        return {now.path: was for now, was in last if was and self._own_writes.brought_back(now)}

    @cached_property
    def _own_writes(self) -> OwnWrites:
        return OwnWrites(self.workbench.path)

    @cached_property
    def _added(self) -> dict[str, SkillRecord]:
        return {now.path: now for was, now, _ in self.changes.skills if now and not was}

    @cached_property
    def _successors(self) -> dict[str, SkillRecord]:
        return {path: self._added[path] for path in self._returned} | self.changes.successors

    @cached_property
    def _lines(self) -> VersionLines:
        return VersionLines(self.workbench)

    @cached_property
    def _risks(self) -> dict[str, tuple[Facts, list[Detected]]]:
        """By the id of each skill whose content is new: its facts, and the new ones among them."""
        pairs = [(was or self._returned.get(now.path), now) for was, now, _ in self.changes.skills if now]
        pairs = [(was, now) for was, now in pairs if not was or was.hash != now.hash]
        if not pairs:
            return {}
        # The rules of `check` are imported only when a skill's content has changed.
        from skillfolio.audit.alerts.risks import RiskSearch

        search = RiskSearch(self.changes.manifest.scope, self.workbench, self.settings.suppress)
        results = (result for batch in in_batches(search, pairs, _BATCH) for result in batch)
        risks = {now.id: result for (_, now), result in zip(pairs, results, strict=True)}
        # What is put back raises only what it did before, and so nothing that the skill has had from the start.
        for was, now in pairs:
            if was and risks[now.id][1] and self._own_writes.put_back(was, now):
                for _, since_first in search([(oldest.record, now) for oldest in self._versions(now.path)[-1:]]):
                    known = {(found.kind, cause.key) for found in since_first for cause in found.causes}
                    risks[now.id] = risks[now.id][0], _limited_to(risks[now.id][1], known)
        return risks

    @cached_property
    def _alerts_by_path(self) -> dict[str, list[Alert]]:
        found = defaultdict(list)
        for alert in self.earlier:
            found[alert.path].append(alert)
        return found

    def _causes(self, skill: SkillRecord | None, *kinds: AlertKind) -> list[Cause]:
        alerts = self._alerts_by_path.get(skill.path, ()) if skill else ()
        return [cause for alert in alerts if alert.kind in kinds for cause in alert.causes]

    def _detected(self) -> Iterator[Detected]:
        changes = self.changes
        for skill, (_, found) in self._risks.items():
            # What the owner puts back after an update is no news to them.
            lost = self._causes(changes.predecessors.get(skill), AlertKind.LOST_EDIT)
            own = {cause.quote for cause in lost} - {""} | {cause.file for cause in lost} - {"", "SKILL.md"}
            for detected in map(self._less_conventions, found):
                is_script = detected.kind is AlertKind.SCRIPT
                if causes := [
                    cause for cause in detected.causes if (cause.file if is_script else cause.quote) not in own
                ]:
                    yield detected._replace(causes=causes)
        yield from self._lost_edits()
        yield from dangling_names(changes, self.workbench)
        yield from taken_requests(changes, self.findings, self.workbench.store)
        yield from new_duplicates(changes, self.findings, self.earlier_relation)
        yield from loading_changes(changes)

    def _lost_edits(self) -> Iterator[Detected]:
        for change in self.changes.skills:
            was, now, since = change
            if was and now and change.is_edit:
                unwanted = self._causes(was, AlertKind.DANGER, AlertKind.TOOLS, AlertKind.ERROR)
                loss = lost_edit(was, now, since, self._versions(was.path), self._lines, unwanted)
                if loss and not self._own_writes.replaced(was, now):
                    yield loss

    def _less_conventions(self, found: Detected) -> Detected:
        """A new skill that is named like the rest of its pack is no news, even if `check` objects to such names."""
        if found.skill.id in self.changes.predecessors or self._misnamed[found.skill.pack] < _CONVENTION_FROM:
            return found
        return found._replace(causes=[cause for cause in found.causes if not cause.key.startswith(_NAME_FORMAT)])

    @cached_property
    def _misnamed(self) -> Counter[str]:
        return Counter(
            was.pack for was in self.changes.predecessors.values() if _NAME_FORMAT in (was.check_errors or ())
        )

    def _versions(self, path: str) -> Sequence[Version]:
        try:
            return self.workbench.history.versions(path)
        except StageFailure:
            # Recording this run reports that the history is damaged.
            return ()

    def _raised(self, found: Detected) -> Alert:
        skill, keys = found.skill, sorted({cause.key for cause in found.causes})
        # An answer holds for the content of a script, and not for its name.
        contents = [file.lf_sha256 or file.sha256 for file in skill.files if file.path in keys]
        subject = "" if found.kind is AlertKind.OVER_BUDGET else skill.id
        since = next((change.since for change in self.changes.skills if change.now is skill), self.changes.since)
        alert = Alert(
            id=ALERT_PREFIX + digest([found.kind, subject, keys, contents])[:10],
            kind=found.kind,
            causes=tuple({cause.key: cause for cause in reversed(found.causes)}.values())[::-1],
            old=found.old,
            since=since,
            raised=self.run,
            **_facts_of(skill),
        )
        return self._verified(alert)

    def _verified(self, alert: Alert) -> Alert:
        return alert.model_copy(update={"verified": fault_in(alert, self.changes.manifest.scope) is None})

    def _carried(self, alert: Alert) -> Alert | None:
        now = self._successors.get(alert.path)
        if now is None and alert.kind is AlertKind.OVER_BUDGET:
            skills = (skill for skill in self.changes.manifest.skills if alert.causes[0].key in skill.agents)
            now = max(skills, key=lambda skill: len(skill.description), default=None)
        if now is None:
            is_unread = any(skill.path == alert.path for skill in self.changes.manifest.skills)
            return alert if is_unread and alert.path not in self._added else None
        if not (causes := self._remaining(alert, now)):
            return None
        carried = alert.model_copy(update={"causes": tuple(causes), **_facts_of(now)})
        return carried if carried == alert and alert.verified else self._verified(carried)

    def _remaining(self, alert: Alert, now: SkillRecord) -> Sequence[Cause]:
        match alert.kind:
            case AlertKind.LOST_EDIT:
                return alert.causes if now.hash == alert.hash else still_lost(alert, now, self._lines)
            case AlertKind.DANGLING:
                return still_dangling(alert, now, self.changes.manifest)
            case AlertKind.DUPLICATE:
                return still_duplicate(alert, now.id, self.changes, self.findings)
            case AlertKind.NOT_LOADED | AlertKind.OVER_BUDGET:
                return still_so(alert, now, self.changes.manifest.scope.lists or {})
        keys = {cause.key for cause in alert.causes if not cause.other}
        facts = self._risks[now.id][0].get(alert.kind, alert.causes) if now.id in self._risks else alert.causes
        own = list({cause.key: cause for cause in facts if cause.key in keys}.values())
        is_routed = alert.kind is AlertKind.REQUESTS
        return own + (still_taken(alert, now.id, self.findings, self.workbench.store) if is_routed else [])


def _limited_to(detected: Sequence[Detected], keys: Collection[tuple[AlertKind, str]]) -> list[Detected]:
    left = ((found, [cause for cause in found.causes if (found.kind, cause.key) in keys]) for found in detected)
    return [found._replace(causes=causes) for found, causes in left if causes]


def _facts_of(skill: SkillRecord) -> dict[str, Any]:
    return {"skill": skill.id, "path": skill.path, "hash": skill.hash, "roots": skill.roots}
