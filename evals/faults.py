"""Inject faults into real audits of a copy of FOLDER, and count what is lost.

Each fault meets the same workbench: one with a history, packs and decisions, whose next audit has changes to analyse
and a run to prune. The seed fixes each fault and its delay; what the audit is doing by then is up to the machine.
A fault that came too late to strike is drawn again.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import psutil
import upkeep
from commands import Outcome
from injections import MISHAPS, Scene

HISTORY_DAYS = 5
DRAWS = 30
WORKERS_END_SECONDS = 5


@dataclass(frozen=True)
class Before:
    hashes: dict[str, str]
    removed: set[str]
    records: dict[str, bytes]
    cited_run: str


def records_in(scene: Scene) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in scene.workbench.glob("decisions/*")}


def hashes_in(report: Any) -> dict[str, str]:
    return {skill["id"]: skill["hash"] for skill in report["skills"]}


def set_the_scene(scene: Scene) -> Before:
    (scene.home / "skillfolio.toml").write_text("keep_runs = 2\n")
    runs, scene.with_wiki = [], False
    for day in range(HISTORY_DAYS):
        report = scene.audit().finish().json
        runs.append(report["run"])
        if day in (0, HISTORY_DAYS - 1):
            upkeep.decide_one(scene.home, scene.workbench, report, scene.random)
        upkeep.reword(scene.random.choice(upkeep.skill_folders(scene.root)), scene.random)
    shutil.rmtree(scene.random.choice(upkeep.skill_folders(scene.root)))
    shutil.copytree(scene.root.parent, scene.root.parent.with_name("pristine"))
    began = time.monotonic()
    calm = scene.audit().finish().json
    scene.seconds = time.monotonic() - began
    return Before(hashes_in(report), set(calm["delta"]["removed"]), records_in(scene), runs[0])


def reset(scene: Scene) -> None:
    shutil.rmtree(stage := scene.root.parent)
    shutil.copytree(stage.with_name("pristine"), stage)
    scene.note = ""


def stragglers(scene: Scene) -> list[psutil.Process]:
    """Only this benchmark's commands, and what they start, work in the scene's home."""
    deadline = time.monotonic() + WORKERS_END_SECONDS
    while True:
        found = [entry for entry in psutil.process_iter(["cwd"]) if entry.info["cwd"] == str(scene.home)]
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.05)


def follow_advice(scene: Scene, outcome: Outcome) -> bool:
    """Do what the message says, for the two files that the tool will not replace unasked."""
    for name in ("workbench.json", "changelog.json"):
        advice = outcome.stderr + json.dumps(outcome.json.get("blocked"))
        if str(scene.workbench / name) in advice and "delete" in advice.lower():
            (scene.workbench / name).unlink()
            return True
    return False


def losses(scene: Scene, before: Before, struck: list[Outcome]) -> Iterator[str]:
    for process in stragglers(scene):
        yield f"The process {process.pid} was left running."
    outcomes = [*struck, scene.audit().finish()]
    if outcomes[-1].status and follow_advice(scene, outcomes[-1]):
        outcomes.append(scene.audit().finish())
    yield from faults_in_output(before, outcomes)
    if (last := outcomes[-1]).status:
        yield f"The next audit ended with {last.status}: {last.stderr} {last.json.get('blocked')}"
        return
    yield from faults_in_deltas(before, outcomes)
    listed = scene.start("decisions").finish().json.get("decisions", ())
    if records_in(scene) != before.records or len(listed) != len(before.records):
        yield "A decision is gone."
    # Damage to the evidence itself is reported by `verify`, and is no fault of the tool's.
    if before.records and not any(folder in scene.note for folder in ("packs/", "runs/", "artifacts/")):
        faults = scene.start("verify", before.cited_run).finish().json.get("faults")
        if faults is None or any(fault["code"] == "broken-chain" for fault in faults):
            yield "The run that a decision cites has lost its chain."


def faults_in_output(before: Before, outcomes: list[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        if "Traceback" in outcome.stderr:
            yield f"A traceback: {outcome.stderr}"
        was_signalled = not 0 <= outcome.status < 128
        if outcome.status and not was_signalled and not any(map(outcome.json.get, ("error", "blocked", "problems"))):
            yield f"A command ended with {outcome.status} and gave no reason."
        if wrong := set((outcome.json.get("delta") or {}).get("removed", ())) - before.removed:
            yield f"Falsely reported as removed: {sorted(wrong)[:3]}"


def faults_in_deltas(before: Before, outcomes: list[Outcome]) -> Iterator[str]:
    """Each accepted run's delta must be against the accepted run before it."""
    reports = sorted(
        (outcome.json for outcome in outcomes if outcome.json.get("status") == "accepted"),
        key=lambda entry: entry["run"],
    )
    # A run that was killed may have been accepted before it could say so.
    baselines = [before.hashes, *[hashes_in(reports[0])] * any(not 0 <= outcome.status < 128 for outcome in outcomes)]
    for report in reports:
        now, delta = hashes_in(report), report["delta"]
        found = tuple(set(delta[kind]) for kind in ("added", "changed", "removed"))
        expected = [
            (now.keys() - then, {entry for entry in now.keys() & then if now[entry] != then[entry]}, then.keys() - now)
            for then in baselines
        ]
        if found not in expected:
            yield f"The baseline is lost: {[len(entry) for entry in found]} were added, changed and removed."
        baselines = [now]


def can_mount(folder: Path) -> bool:
    with suppress(OSError, subprocess.CalledProcessError):
        subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True, capture_output=True)
        subprocess.run(["umount", folder], check=True)
        return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--skills", type=int, help="use only the first so many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--tmpfs", action="store_true", help="mount a small disk to fill, instead of limiting file sizes"
    )
    options = parser.parse_args()
    injected, lost = Counter[str](), []
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(os.path.realpath(scratch), "stage")
        (home := stage / "home").mkdir(parents=True)
        if options.tmpfs and not can_mount(home):
            parser.error("this user cannot mount a tmpfs")
        root = upkeep.copy_of(options.folder, stage / "skills", options.skills)
        scene = Scene(root, home, stage / "workbench", Random(options.seed), on_tmpfs=options.tmpfs)
        before = set_the_scene(scene)
        for number, mishap in enumerate(islice(cycle(MISHAPS), options.faults)):
            for draw in range(DRAWS):
                reset(scene)
                scene.random = Random(f"{options.seed} {number} {draw}")
                scene.with_wiki = number % 3 == 0
                found = list(losses(scene, before, mishap(scene)))
                lost += [
                    {"fault": number, "kind": mishap.__name__, "how": scene.note, "loss": entry} for entry in found
                ]
                print(f"{number} {mishap.__name__} ({scene.note or 'too late'}): {found or 'ok'}", file=sys.stderr)
                if scene.note:
                    injected[mishap.__name__] += 1
                    break
    print(json.dumps({"faults": injected.total(), "by_kind": injected, "losses": lost}, indent=1))
    return int(bool(lost))


if __name__ == "__main__":
    sys.exit(main())
