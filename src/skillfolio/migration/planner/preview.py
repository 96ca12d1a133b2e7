"""The text that a decision gives up, as shown before it is made. Accepting with it in view accepts that and no more."""

import datetime
from collections import defaultdict
from collections.abc import Iterable

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.hashing import digest
from skillfolio.migration.plan import Loss, PlanKind
from skillfolio.migration.planner.allowed_changes import AllowedChanges
from skillfolio.migration.planner.building import write_own_changes
from skillfolio.migration.planner.references.in_skills import check_keepers
from skillfolio.migration.planner.safety.losses import content_losses, named
from skillfolio.migration.planner.workspace import Workspace

_CONTENT = {"section", "file", "field"}


def kind_in_batch(allowed: AllowedChanges) -> PlanKind:
    """Return the usual kind of plan. A draft needs the owner, unless they accepted what retiring would lose."""
    if (kind := allowed.kind(None)) is not PlanKind.DRAFT:
        return kind
    if allowed.is_merge and allowed.decision.record.accepted_losses:
        return PlanKind.RETIRE
    raise SkillfolioError("It needs a draft that you edit.", f"Run `skillfolio migrate plan {allowed.decision.id}`.")


def preview_losses(allowed: AllowedChanges) -> list[Loss]:
    """Return the sections, files and fields that would be lost, and the keeper's references that would break.

    Raises if no plan could carry the decision out.
    """
    usual = allowed.kind(None)
    work = Workspace(allowed, PlanKind.RETIRE if usual is PlanKind.DRAFT else usual, datetime.date.today())
    write_own_changes(work)
    planned = work.planned()
    losses = [*content_losses(work, planned)]
    check_keepers(work, planned)
    return [loss for loss in named([*losses, *work.losses], of_packs=False) if loss.blocking]


def fingerprints(losses: Iterable[Loss], skills: Iterable[str]) -> dict[str, str]:
    """Return, for each skill, a short hash of the content that it loses."""
    by_skill = defaultdict(list)
    for loss in losses:
        if loss.blocking and loss.kind in _CONTENT:
            by_skill[loss.skill].append([loss.kind, loss.what, loss.lines])
    return {skill: f"l-{digest(by_skill[skill])[:12]}" for skill in skills}


def accepted_by_decision(work: Workspace, losses: Iterable[Loss]) -> set[Loss]:
    """Return the losses of content that are exactly those which the owner saw and accepted."""
    content = [loss for loss in losses if loss.kind in _CONTENT]
    now = fingerprints(content, {loss.skill for loss in content})
    seen = {
        part.decision.members.get(skill): fingerprint
        for part in work.allowed.parts
        for skill, fingerprint in part.decision.record.accepted_losses.items()
    }
    return {loss for loss in content if seen.get(loss.skill) == now[loss.skill]}
