"""The words in which a plan is told."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence

from skillfolio.migration.changes import Write
from skillfolio.migration.plans.acceptance import names_to_accept
from skillfolio.migration.plans.plan import Loss, Plan
from skillfolio.migration.plans.shelf import Shelved
from skillfolio.migration.states import State
from skillfolio.text.display import counted, listed

Command = Callable[[str], str]

STATUS_STYLES = {"planned": "green", "applied": "green", "blocked": "red", "rejected": "red", "conflicted": "red"}

# Singular, and plural where an s will not do.
_NOUNS: dict[str, tuple[str, ...]] = {
    "request": ("stray request",),
    "check": ("new check error",),
    "eval": ("failed eval",),
    "agent": ("agent or team left without it", "agents or teams left without it"),
}


def next_words(stored: Shelved) -> str | None:
    """The words of the command that comes next."""
    filed, status = stored.filed, stored.status
    if status == "draft":
        return f"migrate plan {shlex.quote(filed.plan.decision)} --kind draft"
    flags = "".join(f" --accept-loss {shlex.quote(name)}" for name in names_to_accept(filed.regressions))
    return f"migrate apply {filed.id}{flags}" if status in {"planned", "blocked", "rolled-back"} else None


def verb_of(before: State, after: State) -> str:
    if after.kind in {"absent", "link"}:
        return "remove" if after.kind == "absent" else "link"
    return "create" if before.kind == "absent" else "edit"


def file_writes(plan: Plan) -> list[Write]:
    """Links count as files. A folder comes and goes with its files."""
    return [one for one in plan.change.writes if {one.before.kind, one.after.kind} - {"folder", "absent"}]


def describe_change(before: State, after: State) -> str:
    parts = [f"{_short(before)} → {_short(after)}"] if _short(before) != _short(after) else []
    if before.kind == after.kind == "file" and before.mode != after.mode:
        parts.append(f"mode {before.mode or 0:o} → {after.mode or 0:o}")
    return ", ".join(parts)


def _short(state: State) -> str:
    return (state.sha256 or "")[:8] or state.target or state.kind


def count_losses(losses: Sequence[Loss]) -> str:
    counts = Counter(loss.kind for loss in losses)
    return listed([counted(n, *_NOUNS.get(kind, (kind,))) for kind, n in counts.items()], len(counts))
