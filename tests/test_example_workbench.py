"""What workbench.example/ offers still works."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml
from runs import copy_examples, pointers
from support import PROJECT, commit_all

from skillfolio.audit.markdown import MARKER
from skillfolio.workbench.settings import load_settings

FOLDER = PROJECT / "workbench.example"


def in_a_shell(owner, command, **variables):
    program = owner.home / ".local" / "bin" / "skillfolio"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m skillfolio "$@"\n')
    program.chmod(0o755)
    env = {"HOME": str(owner.home), "PATH": "/usr/bin:/bin"} | variables
    return subprocess.run(["/bin/sh", "-c", command], cwd=owner.cwd, env=env, check=True, capture_output=True)


def test_the_settings_hold_with_every_suggestion_switched_on(owner, monkeypatch):
    monkeypatch.setenv("HOME", str(owner.home))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    text = re.sub(r"^# (?=\w+ = |\[)", "", (FOLDER / "skillfolio.toml").read_text(), flags=re.MULTILINE)
    (owner.cwd / "skillfolio.toml").write_text(text)
    settings, warnings = load_settings(owner.cwd)
    assert (settings.workbench, settings.pair_budget, list(settings.roots)) == (str(owner.cwd), 5000, ["team"])
    assert warnings == ()


def test_the_decision_answers_a_real_proposal(returning, first_audit):
    shutil.copytree(FOLDER / "decisions", returning.workbench / "decisions")
    [decision] = returning.json("decisions")["decisions"]
    [proposal] = [proposal for proposal in first_audit.report["proposals"] if proposal["id"] == decision["proposal"]]

    assert (decision["standing"], decision["keeper"]) == ("current", proposal["keeper"])
    assert decision["source_hashes"] == proposal["hashes"]


def step(workflow, name):
    [job] = yaml.safe_load((FOLDER / workflow).read_text())["jobs"].values()
    return next(step for step in job["steps"] if step.get("name") == name)


def test_the_gate_fails_a_new_copy_until_its_record_is_committed(owner):
    shutil.copy(FOLDER / "team" / "skillfolio.toml", owner.cwd)
    copy_examples(owner.cwd / "skills", "commit-messages")
    commit_all(owner.cwd)
    copy_examples(owner.cwd / "skills", "commit-messages.backup-20260101")
    commit_all(owner.cwd)
    words = shlex.split(step("team/pull-request.yml", "Audit the change")["run"].partition(" > ")[0])[1:]

    assert "### New overlaps" in owner.run(*words, code=1).stdout
    shutil.copytree(FOLDER / "decisions", owner.cwd / "decisions")
    assert "no alerts" in owner.run(*words).stdout


@pytest.mark.parametrize(
    ("earlier", "request_made"), [("", "POST repos/o/r/issues/7/"), ("41", "PATCH repos/o/r/issues/comments/41")]
)
def test_the_comment_is_posted_once_and_then_updated(tmp_path, earlier, request_made):
    posting = step("team/comment.yml", "Post or update the comment")
    (tmp_path / "result").mkdir()
    (tmp_path / "result" / "comment.md").write_text(f"{MARKER}\nText.\n")
    (tmp_path / "gh").write_text(
        f'#!/bin/sh\ncase "$2" in */pulls) echo 7;; */comments) echo {earlier};; *) echo "$@";; esac\n'
    )
    (tmp_path / "gh").chmod(0o755)
    env = posting["env"] | {
        "PATH": f"{tmp_path}:/usr/bin:/bin",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_REPOSITORY": "o/r",
    }
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", posting["run"]], env=env, check=True, capture_output=True, text=True
    )
    [line] = done.stdout.splitlines()
    assert request_made in line


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_pass_actionlint():
    subprocess.run(["actionlint", *FOLDER.rglob("*.yml")], check=True)


def test_the_crontab_line_audits_into_a_copy_of_the_folder(owner, first_audit):
    owner.workbench = shutil.copytree(FOLDER, owner.home / "skillfolio")
    shutil.copytree(first_audit.owner.workbench, owner.workbench, dirs_exist_ok=True)
    with (owner.workbench / "skillfolio.toml").open("a") as settings:
        settings.write(f"[roots]\nportfolio = '{first_audit.root}'\n")
    [line] = [line for line in (FOLDER / "crontab").read_text().splitlines() if not line.startswith("#")]
    # Cron cuts a command at a percent sign.
    done = in_a_shell(owner, re.fullmatch(r"\d+ \d+ \* \* \* ([^%]+)", line)[1])

    assert pointers(owner)["last_accepted"] > first_audit.report["run"]
    assert done.stdout + done.stderr == b""


def test_the_workflow_keeps_and_uploads_what_its_audit_writes(owner, first_audit):
    steps = yaml.safe_load((FOLDER / "github-actions.yml").read_text())["jobs"]["audit"]["steps"]
    [command] = [step["run"] for step in steps if step.get("name") == "Audit"]
    temp = owner.home / "temp"
    kept, uploaded = (
        temp / step["with"]["path"].removeprefix("${{ runner.temp }}/")
        for step in steps
        if "path" in step.get("with", {}) and step.get("if") == "${{ !cancelled() }}"
    )
    owner.workbench = shutil.copytree(first_audit.owner.workbench, kept)
    (owner.cwd / "skills").symlink_to(first_audit.root)
    in_a_shell(owner, command, RUNNER_TEMP=str(temp), PATH=f"{owner.home / '.local' / 'bin'}:/usr/bin:/bin")

    assert pointers(owner)["last_accepted"] > first_audit.report["run"]
    assert (uploaded / "index.md").is_file()
