"""Replay a month of real packs' git history, an audit a day, and score the alerts: replay.py SET CLONES

SET is `tuning` or `held-out`. CLONES holds a clone of each repository in labels/replay-sources.tsv, in a folder named
`owner+name`. Each day's skills are installed without their git history, as an installer would. Alerts that say the
same of several skills count once, as they are shown. One without a label in labels/replay.jsonl is printed.
"""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from skillfolio.audit.alerts.standing import grouped
from skillfolio.audit.alerts.storage import alerts_file, read_alerts
from skillfolio.workbench.workbench import Workbench

LABELS = Path(__file__).parent / "labels"


def git(clone: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], check=True, capture_output=True).stdout


def commits_by_day(clone: Path, source: dict[str, str]) -> dict[str, str]:
    """Return the last commit before the month, and that of each day in it on which the folder changed."""
    log = git(clone, "log", "--first-parent", "--format=%cs %H", source["commit"], "--", source["folder"]).decode()
    days = dict(reversed([line.split() for line in log.splitlines()]))
    start = max(day for day in days if day < source["month"])
    return {day: days[day] for day in sorted(days) if day == start or day.startswith(source["month"])}


def audit(clone: Path, commit: str, folder: str, scratch: Path) -> dict:
    root = scratch / "pack"
    shutil.rmtree(root, ignore_errors=True)
    with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", f"{commit}:{folder.strip('.')}"))) as archive:
        archive.extractall(root, [member for member in archive if member.isfile()], filter="data")
    command = [sys.executable, "-m", "skillfolio", "audit", root, "--workbench", scratch / "workbench", "--json"]
    done = subprocess.run(command, cwd=scratch, env=os.environ | {"HOME": str(scratch)}, capture_output=True)
    report = json.loads(done.stdout)
    if report.get("status") != "accepted":
        raise SystemExit(f"{clone.name} at {commit} was not accepted: {report.get('problems', report)}")
    return report


def replay(source: dict[str, str], clones: Path, labels: dict[tuple[str, str, str], bool]) -> Counter[str]:
    clone, counts = clones / source["repository"].replace("/", "+"), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for day, commit in commits_by_day(clone, source).items():
            report = audit(clone, commit, source["folder"], Path(scratch))
            if not (delta := report["delta"])["has_baseline"]:
                continue
            changes = sum(len(delta[kind]) for kind in ("added", "changed", "moved", "removed"))
            new = [alert for alert in report["alerts"] if alert["raised"] == report["run"]]
            stored = read_alerts(alerts_file(Workbench(Path(scratch, "workbench")), report["run"]))
            firsts = {group[0].id for group in grouped(alert for alert in stored if alert.raised == report["run"])}
            shown = [alert for alert in new if alert["id"] in firsts]
            counts.update(days=bool(changes), changes=changes, alerts=len(shown), silent=bool(changes and not new))
            for alert in shown:
                label = labels.get((source["repository"], day, alert["id"]))
                counts["unlabelled" if label is None else "worth" if label else "noise"] += 1
                if label is None:
                    facts = {key: alert[key] for key in ("id", "kind", "skill", "message", "evidence", "verified")}
                    print(json.dumps({"repository": source["repository"], "day": day, **facts}), flush=True)
    return counts


def summary(name: str, counts: Counter[str]) -> str:
    return (
        f"{name}: {counts['changes']} changed skills on {counts['days']} days, {counts['silent']} of them without an "
        f"alert; {counts['alerts']} alerts, {counts['worth']} worth reading, {counts['unlabelled']} unlabelled"
    )


def main(which: str, clones: Path) -> None:
    rows = map(json.loads, (LABELS / "replay.jsonl").read_text("utf-8").splitlines())
    labels = {(row["repository"], row["day"], row["id"]): row["worth_reading"] for row in rows}
    total = Counter[str]()
    for source in csv.DictReader((LABELS / "replay-sources.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        if source["set"] == which:
            total += (counts := replay(source, clones, labels))
            print(summary(source["repository"], counts), flush=True)
    print(summary("All", total))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
