"""Small projects for the rules' examples: files by their path from the project, judged on TODAY."""

from datetime import date

from skillfolio.checks.lifecycle.project import CANONICAL, MIRRORS

TODAY = date(2026, 6, 1)
SOURCE = f"{CANONICAL.as_posix()}/demo"
MIRROR = f"{MIRRORS[0].as_posix()}/demo"
BODY = "1. Count the rows of the file.\n"
# After a path, as a note to the reader: the file has its run bit.
EXECUTABLE = " (executable)"

_SOUND = {
    "name": "demo",
    "description": "Counts rows.",
    "lifecycle_state": "active",
    "owner": "data-team",
    "last_reviewed": "2026-05-20",
}
ACTIVATED = {
    "lifecycle_transition_from": "draft",
    "lifecycle_transition_date": "2026-05-20",
    "lifecycle_transition_reason": "Tried on real files.",
    "lifecycle_transition_evidence": "docs/trial.md",
}
DEPRECATED = {
    "lifecycle_state": "deprecated",
    "deprecation_replaced_by": "table-stats",
    "deprecation_migration": "Ask table-stats for a count.",
    "deprecation_communication": "CHANGELOG.md",
    "deprecation_announced_on": "2026-05-01",
}
RETIRED = DEPRECATED | {"lifecycle_state": "retired", "retired_on": "2026-05-20"}


def entry(body: str = BODY, **fields: str | None) -> str:
    """A sound SKILL.md but for these fields. None leaves one out."""
    declared = {key: value for key, value in {**_SOUND, **fields}.items() if value is not None}
    lines = [f"{key}: {value}".replace(": \n", ":\n").rstrip() for key, value in declared.items()]
    return "\n".join(["---", *lines, "---", body])


def skill(body: str = BODY, **fields: str | None) -> dict[str, str]:
    return {f"{SOURCE}/SKILL.md": entry(body, **fields)}


def metadata(key: str, value: str) -> dict[str, str]:
    return skill(metadata=f"\n  {key}: {value}")


def mirrored(body: str = BODY, **fields: str | None) -> dict[str, str]:
    """A sound skill, and a mirror of it with these changes."""
    return skill() | {f"{MIRROR}/SKILL.md": entry(body, **fields)}
