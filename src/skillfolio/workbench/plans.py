"""What the rest of the tool needs to know of stored migration plans. It only reads."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.paths import to_text

PLANS = "plans"
UNREADABLE = (OSError, ValueError, KeyError, TypeError)


class Named(NamedTuple):
    """A skill's name and folder."""

    name: str
    path: str


class Applied(NamedTuple):
    plan: str
    decision: str
    # By a skill's folder: the hash that the plan left it with, or None where it took the skill away.
    outcome: dict[str, str | None]
    # Whether a blocked part of the decision was left out.
    in_part: bool
    # Each skill that it took away, and its keeper.
    retired: tuple[tuple[Named, Named], ...]


def plan_files(workbench_path: Path) -> list[Path]:
    return sorted((workbench_path / PLANS).glob("m-*.json"))


def cited_runs(workbench_path: Path) -> set[str]:
    """The runs that plans rest on. A plan that cannot be read is an error, since it may cite any of them."""
    runs = set()
    for path in plan_files(workbench_path):
        try:
            runs.add(str(orjson.loads(path.read_bytes())["plan"]["run"]))
        except UNREADABLE:
            cause = f"The plan {to_text(path)} cannot be read, so the run that it rests on is unknown."
            raise StageFailure(Failure.SCHEMA_MISMATCH, cause, "Restore it, or delete it.") from None
    return runs


def applied_plans(workbench_path: Path) -> list[Applied]:
    """Those in force, by their backups' records. One that cannot be read explains no change, and is left out."""
    applied: list[Applied] = []
    for path in sorted(workbench_path.glob("backups/migrate-*/record.json")):
        with suppress(*UNREADABLE):
            record = orjson.loads(path.read_bytes())
            if record["status"] == "applied":
                plan = orjson.loads((workbench_path / PLANS / f"{record['subject']}.json").read_bytes())["plan"]
                left_out = {entry["decision"] for entry in plan.get("left_out", ())}
                for step in plan.get("steps", [plan]):
                    names, outcome = step.get("decisions", [step["decision"]]), dict(step["outcome"])
                    moves = ((_named(move["skill"]), _named(move["keeper"])) for move in step["moves"])
                    retired = tuple(move for move in moves if outcome.get(move[0].path, "") is None)
                    applied += (Applied(record["subject"], name, outcome, name in left_out, retired) for name in names)
    return applied


def _named(member: dict[str, str]) -> Named:
    return Named(member["name"], member["path"])
