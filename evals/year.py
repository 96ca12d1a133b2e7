"""Simulate daily audits of a copy of FOLDER, with edits and decisions, and watch the workbench's disk use.

It fails if that ever passes three times the first run's, or if a run that a decision cites has lost its chain.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from random import Random

import commands
import upkeep

BOUND = 3


def disk_use(folder: Path) -> int:
    """In bytes of blocks, as `du` counts."""
    paths = (os.path.join(here, name) for here, _, files in os.walk(folder) for name in (".", *files))
    return sum(os.lstat(path).st_blocks for path in paths) * 512


def has_its_chain(home: Path, workbench: Path, run: str) -> bool:
    """Its skills have been edited since, which `verify` also reports."""
    faults = commands.Command(home, "verify", run, "--workbench", workbench).finish().json.get("faults")
    return faults is not None and all(fault["code"] != "broken-chain" for fault in faults)


def simulate(root: Path, home: Path, options: argparse.Namespace) -> dict[str, object]:
    workbench, random = home / "workbench", Random(options.seed)
    sizes, cited = [], []
    for day in range(options.days):
        if day:
            upkeep.pass_a_day(root, day, random)
        report = commands.run(home, "audit", root, "--workbench", workbench)
        sizes.append(disk_use(workbench))
        if day % options.decide_every == 0 and upkeep.decide_one(home, workbench, report, random):
            cited.append(report["run"])
        print(f"day {day + 1}: {sizes[-1] / 1e6:.2f} MB, {sizes[-1] / sizes[0]:.2f} times", file=sys.stderr)
    return {
        "skills": len(report["skills"]),
        "days": options.days,
        "first_bytes": sizes[0],
        "last_bytes": sizes[-1],
        "highest_ratio": round(max(sizes) / sizes[0], 2),
        "by_folder": {path.name: disk_use(path) for path in sorted(workbench.iterdir()) if path.is_dir()},
        "cited_runs": len(cited),
        "broken_chains": [run for run in cited if not has_its_chain(home, workbench, run)],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--skills", type=int, help="use only the first so many")
    parser.add_argument("--decide-every", type=int, default=7, metavar="DAYS")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (home := Path(scratch, "home")).mkdir()
        result = simulate(upkeep.copy_of(options.folder, Path(scratch, "skills"), options.skills), home, options)
    print(json.dumps(result, indent=1))
    return int(result["highest_ratio"] > BOUND or bool(result["broken_chains"]))


if __name__ == "__main__":
    sys.exit(main())
