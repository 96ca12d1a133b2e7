"""Time one plan for many accepted decisions, and its application, against a full audit of the same folder.

It works on a copy of the folder. It accepts the best proposals that name a keeper and need no draft, with every loss.
"""

import argparse
import json
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from speed import Bench

DRAFTED = {"overlap", "possible-overlap", "modes"}


def measure(folder: Path, wanted: int, bench: Bench) -> dict[str, float]:
    def run(*arguments: str | Path) -> tuple[float, dict]:
        timing, output = bench.run(*command, *arguments, "--json", codes=(0, 1))
        return timing.seconds, json.loads(output)

    command = (sys.executable, "-P", "-m", "skillfolio")
    audit, report = run("audit", shutil.copytree(folder, bench.folder / "skills"))
    merges = [
        merge
        for merge in report["proposals"]
        if merge["gain"] and merge["replacements"] and merge["kind"] not in DRAFTED
    ]
    for proposal in merges[:wanted]:
        keep = [] if proposal["keeper"] or proposal["keeper_pack"] else ["--keep", proposal["replacements"][0]["by"]]
        run("decide", proposal["id"], "--decision", "accept", "--rationale", "Timing.", *keep)
    flags = [f"--accept-loss={skill}" for skill in losing(run("migrate", "plan", "--accepted")[1])]
    planning, plan = run("migrate", "plan", "--accepted", *flags)
    applying, _ = run("migrate", "apply", plan["id"], "--yes")
    return {
        "skills": len(report["skills"]),
        "accepted": len(merges[:wanted]),
        "carried_out": len(plan["decisions"]),
        "moves": len(plan["moves"]),
        "left_out": len(plan["left_out"]),
        "audit_seconds": round(audit, 2),
        "plan_seconds": round(planning, 2),
        "apply_seconds": round(applying, 2),
        "audits": round((planning + applying) / audit, 2),
    }


def losing(plan: dict) -> set[str]:
    """Return the skills that were left out for what they would lose."""
    advised = (entry["because"].partition(", add ")[2].partition(" to `")[0] for entry in plan["left_out"])
    return {name.partition("#")[0] for flags in advised for name in shlex.split(flags)[1::2] if "#request" not in name}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--decisions", type=int, default=30)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Bench(Path(scratch)) as bench:
        print(json.dumps(measure(arguments.folder, arguments.decisions, bench), indent=2))


if __name__ == "__main__":
    main()
