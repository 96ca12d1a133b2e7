"""New hooks of installed plugins. They lie beside the skills, so no manifest shows that they changed."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from skillfolio.audit.alerts.evidence import recorded_name, shown
from skillfolio.audit.alerts.hooks import hooks_in, json_of
from skillfolio.audit.alerts.verification import fault_in
from skillfolio.contracts.alerts import ALERT_PREFIX, Alert, AlertKind, Cause, RunAlerts
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.inventory import Manifest, Root, SkillRecord
from skillfolio.contracts.paths import from_text, is_within
from skillfolio.providers.config import strings
from skillfolio.providers.roots import MANIFESTS
from skillfolio.skill.files import read_file
from skillfolio.skill.text_file import TextFile
from skillfolio.workbench.pointers import Baseline

_HOOK_FILES = ("hooks/hooks.json", "hooks.json")
# How far below its plugin's folder a root is sought.
_MOST_LEVELS = 3


def watch_plugins(run: str, manifest: Manifest, baselines: Mapping[str, Baseline], earlier: RunAlerts) -> RunAlerts:
    """Return the plugins' hooks, with the alerts of those that are new or were alerted before and are still there."""
    since = max((baseline.run for baseline in baselines.values()), default="")
    roots_by_folder: dict[Path, list[Root]] = defaultdict(list)
    for root in manifest.scope.roots:
        if root.scope == "plugin":
            roots_by_folder[_plugin_folder(root)].append(root)
    hooks: dict[str, dict[str, str]] = {}
    alerts: list[Alert] = []
    for folder, roots in roots_by_folder.items():
        keys = {root.key for root in roots}
        # An alert belongs to a skill, so the plugin's first one stands for it.
        skill = next((skill for skill in manifest.skills if keys.intersection(skill.roots)), None)
        causes = {cause.key: cause for cause in _hooks(folder, skill)} if skill else {}
        hooks |= {root: {key: cause.text for key, cause in causes.items()} for root in keys}
        if skill is None:
            continue
        own = [
            alert.model_copy(update={"causes": left})
            for alert in earlier.alerts
            if alert.plugin and keys.intersection(alert.roots)
            if (left := tuple(causes[cause.key] for cause in alert.causes if cause.key in causes))
        ]
        known = {key: text for root in keys for key, text in earlier.plugin_hooks.get(root, {}).items()}
        # The baseline of an earlier release recorded no hooks.
        can_tell = since and (keys.isdisjoint(baselines) or not keys.isdisjoint(earlier.plugin_hooks))
        if can_tell and (new := tuple(cause for key, cause in causes.items() if key not in known)):
            own.append(_raised(roots[0].label, skill, new, list(known.values()), since, run))
        alerts += (_at(alert, skill, manifest) for alert in own)
    return RunAlerts(alerts=tuple(alerts), plugin_hooks=hooks)


def _raised(plugin: str, skill: SkillRecord, new: tuple[Cause, ...], old: Sequence[str], since: str, run: str) -> Alert:
    return Alert(
        id=ALERT_PREFIX + digest([AlertKind.HOOK, plugin, sorted(cause.key for cause in new)])[:10],
        kind=AlertKind.HOOK,
        skill=skill.id,
        path=skill.path,
        hash=skill.hash,
        roots=skill.roots,
        plugin=plugin,
        causes=new,
        old=shown("; ".join(old)) or "none",
        since=since,
        raised=run,
    )


def _at(alert: Alert, skill: SkillRecord, manifest: Manifest) -> Alert:
    alert = alert.model_copy(update={"skill": skill.id, "path": skill.path, "hash": skill.hash, "roots": skill.roots})
    return alert.model_copy(update={"verified": fault_in(alert, manifest.scope) is None})


def _plugin_folder(root: Root) -> Path:
    """A plugin needs no manifest. Without one, its root is its `skills` folder or the plugin itself."""
    path = Path(from_text(root.path))
    for folder in (path, *path.parents[: 1 if path.name == "skills" else _MOST_LEVELS]):
        if any(os.path.isfile(folder / name) for name in MANIFESTS):
            return folder
    return path.parent if path.name == "skills" else path


def _hooks(folder: Path, skill: SkillRecord) -> Iterator[Cause]:
    """Yield those in the manifests, in the files that they name, and in the usual files."""
    names = list(_HOOK_FILES)
    for manifest in filter(None, (_read(folder, name, skill) for name in MANIFESTS)):
        if isinstance(table := json_of(manifest), dict):
            names += strings(table.get("hooks"))
            yield from hooks_in(table.get("hooks"), manifest)
    for file in filter(None, (_read(folder, name, skill) for name in names)):
        # A plugin that is itself the skill has these files read with the skill.
        if all(record.path != recorded_name(file.name) for record in skill.files):
            yield from hooks_in(json_of(file), file)


def _read(folder: Path, name: str, skill: SkillRecord) -> TextFile | None:
    """Return a file inside the plugin, named from the skill's folder."""
    try:
        path = os.path.realpath(folder / name)
        data = read_file(name, path)[1] if is_within(path, os.path.realpath(folder)) else None
    except (OSError, ValueError):
        return None
    return TextFile(os.path.relpath(path, from_text(skill.path)), data) if data else None
