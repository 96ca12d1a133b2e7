"""Record a release: the workbench that it writes and the JSON of each of its commands. Run it once, as you release.

    python tests/released/record.py [CHECKOUT]

Manifests hold absolute paths and are named by their hash, so a workbench cannot be moved without forging it. It is
therefore made under one fixed path, and test_compatibility.py unpacks it there, byte for byte.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

HERE = Path(__file__).resolve().parent
PLACE = Path("/tmp/skillfolio-release")
ROOT, PROJECT = PLACE / "project" / "skills", PLACE / "project"
ENV = {
    "HOME": str(PLACE / "home"),
    "LANG": "C.UTF-8",
    "SKILLFOLIO_WORKBENCH": str(PLACE / "workbench"),
    "SKILLFOLIO_SYSTEM_ROOT": str(PLACE / "system"),
}
COPY = "commit-messages.backup-20260101"
SKILLS = ("commit-messages", COPY, "release-notes", "release-notes-v2", "csv-cleanup", "code-review")


@contextmanager
def at_the_fixed_place():
    with FileLock(f"{PLACE}.lock"):
        shutil.rmtree(PLACE, ignore_errors=True)
        PLACE.mkdir(mode=0o700)
        try:
            yield
        finally:
            shutil.rmtree(PLACE)


def play(run, version):
    """Each step's name and JSON, from the skills in PLACE/source. Add steps for a new release; change none."""
    shutil.copytree(PLACE / "source", ROOT)
    shutil.copytree(ROOT / "csv-cleanup", PLACE / "home/.claude/skills/csv-cleanup")
    yield "audit-first", run("audit", ROOT, "--mode", "manual")
    with (ROOT / "csv-cleanup/SKILL.md").open("a") as file:
        file.write("\nKeep the original file.\n")
    shutil.rmtree(ROOT / "code-review")
    yield "audit-next", (audit := run("audit", ROOT, "--wiki", PLACE / "wiki"))
    [copies] = [proposal["id"] for proposal in audit["proposals"] if f"skills:{COPY}" in proposal["skills"]]
    yield "show-all", run("show")
    yield "show-one", run("show", copies)
    yield "verify", run("verify")
    yield "compare", run("compare", ROOT / "release-notes", ROOT / "release-notes-v2")
    yield "providers", run("providers", "--provider", "claude-code")
    yield "route", run("route", "clean up this csv file")
    yield "stage", run("stage", "delta", ROOT)
    yield "error", run("show", "p-none")
    if version == "0.1.0":
        return
    yield "check", run("check", ROOT)
    yield "scorecard", run("scorecard", ROOT / "csv-cleanup")
    yield "lifecycle", run("lifecycle", PROJECT, "--canonical", "skills")
    yield "rate", run("rate", ROOT)
    yield "fix", run("fix", ROOT)
    yield "rules", run("rules", "body_too_long")
    yield "vet", run("vet", PLACE / "source/release-notes-v2")
    yield "review", run("review")
    words = ("--decision", "accept", "--rationale", "A stray backup.", "--owner", "owner")
    yield "decide", (decision := run("decide", copies, *words))
    yield "decisions", run("decisions")
    yield "wiki", run("wiki", PLACE / "wiki")
    yield "report", run("report", "--html", PLACE / "out/report.html")
    yield "bundle", run("bundle", PLACE / "out/skillfolio")
    yield "migrate-plan", (plan := run("migrate", "plan", decision["id"]))
    yield "migrate-apply", run("migrate", "apply", plan["id"], "--yes")
    yield "migrate-rollback", run("migrate", "rollback", plan["id"], "--yes")
    # Left applied, so that a later release has a backup to restore.
    yield "migrate-plan-again", (plan := run("migrate", "plan", decision["id"]))
    yield "migrate-apply-again", run("migrate", "apply", plan["id"], "--yes")
    yield "migrate-list", run("migrate", "list")
    yield "audit-last", run("audit", ROOT)


def _anonymous(member):
    # Caches are of one version, and are large.
    if member.name.startswith("workbench/cache/"):
        return None
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main(checkout):
    def command(*arguments):
        env = ENV | {"PATH": os.environ["PATH"], "PYTHONPATH": str(checkout / "src")}
        words = [sys.executable, "-P", "-m", "skillfolio", *map(str, arguments)]
        return subprocess.run(words, cwd=PLACE, env=env, capture_output=True, text=True, check=False)

    def run(*arguments):
        done = command(*arguments, "--json")
        return json.loads(done.stdout) | {"exit_code": done.returncode}

    with at_the_fixed_place():
        version = command("--version").stdout.split()[-1]
        for name in SKILLS:
            shutil.copytree(HERE.parents[1] / "evals/portfolio" / name, PLACE / "source" / name)
        outputs = dict(play(run, version))
        if failed := [name for name, output in outputs.items() if "error" in output and name != "error"]:
            sys.exit(f"{failed[0]} failed: {outputs[failed[0]]['error']}")
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(output)}" for name, output in outputs.items())
        if str(checkout) in lines:
            sys.exit(f"An output names {checkout}.")
        (HERE / f"{version}.json").write_text(f"{{\n{lines}\n}}\n")
        with tarfile.open(HERE / f"{version}.tar.xz", "w:xz") as archive:
            for name in ("source", "project", "workbench", "wiki"):
                archive.add(PLACE / name, name, filter=_anonymous)
    print(f"Recorded {len(outputs)} outputs of {version} in {HERE}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else HERE.parents[1])
