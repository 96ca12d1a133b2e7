"""Skills that an agent has stopped loading or listing, and lists that have gone over budget."""

import os
from collections.abc import Iterator, Mapping

from skillfolio.audit.alerts.evidence import Detected, shown
from skillfolio.audit.history.changes import Changes
from skillfolio.contracts.alerts import Alert, AlertKind, Cause
from skillfolio.contracts.inventory import ListCosts, SkillRecord
from skillfolio.text.display import counted


def _skipped(skill: SkillRecord, lists: Mapping[str, ListCosts]) -> list[Cause]:
    reasons = {agent: costs.skipped[skill.path] for agent, costs in lists.items() if skill.path in costs.skipped}
    return [Cause(agent, shown(f"{agent} skips it. {reason}")) for agent, reason in reasons.items()]


def _stranded(skill: SkillRecord, lists: Mapping[str, ListCosts]) -> list[Cause]:
    return [
        Cause(
            agent,
            shown(
                f"`fit` took it off {agent}'s list as a copy of {os.path.basename(original)}, which is gone. "
                f"To list it again, run `skillfolio fit --provider {agent} --apply`"
            ),
        )
        for agent, costs in lists.items()
        if (original := costs.stranded.get(skill.path))
    ]


def _newly_stranded(skill: SkillRecord, changes: Changes, before: ListCosts, now: ListCosts) -> bool:
    """An original that was only renamed or moved is still listed."""
    moved = changes.successors.get(now.stranded[skill.path])
    return skill.path not in before.stranded and not (moved and moved.path in now.skills)


def _over_budget(agent: str, costs: ListCosts) -> list[Cause]:
    if not (costs.limit and costs.size > costs.limit):
        return []
    size = f"{costs.size:,} of {costs.limit:,} characters"
    return [Cause(agent, f"{agent} has {size}, and cuts {counted(costs.cut, 'skill')}")]


def loading_changes(changes: Changes) -> Iterator[Detected]:
    before = (changes.comparable.scope.lists if changes.comparable else None) or {}
    lists = {agent: costs for agent, costs in (changes.manifest.scope.lists or {}).items() if agent in before}
    for skill in changes.manifest.skills if lists else ():
        was = changes.predecessors.get(skill.id)
        # A skill that was off the list, as one that the owner disabled is, has lost nothing.
        causes = [cause for cause in _skipped(skill, lists) if was and was.path in before[cause.key].skills]
        causes += (
            cause
            for cause in _stranded(skill, lists)
            if _newly_stranded(skill, changes, before[cause.key], lists[cause.key])
        )
        if causes:
            yield Detected(AlertKind.NOT_LOADED, skill, causes)
    for agent, costs in lists.items():
        old, causes = before[agent], _over_budget(agent, costs)
        growth = {skill.id: costs.skills[skill.path] for skill in changes.manifest.skills if skill.path in costs.skills}
        if causes and growth and not _over_budget(agent, old):
            for name in growth.keys() & changes.predecessors.keys():
                growth[name] -= old.skills.get(changes.predecessors[name].path, 0)
            # The alert goes to the skill that added most.
            skill = changes.manifest.by_id()[max(growth, key=growth.__getitem__)]
            yield Detected(AlertKind.OVER_BUDGET, skill, causes, f"{old.size:,} characters")


def still_so(alert: Alert, now: SkillRecord, lists: Mapping[str, ListCosts]) -> list[Cause]:
    """A cause stays as it is where this run did not measure its agent."""
    unmeasured = [cause for cause in alert.causes if cause.key not in lists]
    own = {cause.key: lists[cause.key] for cause in alert.causes if cause.key in lists}
    if alert.kind is AlertKind.NOT_LOADED:
        return unmeasured + _skipped(now, own) + _stranded(now, own)
    return unmeasured + [cause for agent, costs in own.items() for cause in _over_budget(agent, costs)]
