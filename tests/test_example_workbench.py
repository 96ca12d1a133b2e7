"""What workbench.example/ offers still works."""

import re
import shlex
import shutil
import subprocess
import sys

import yaml
from runs import copy_examples, pointers
from support import PROJECT, write_skill

from skillfolio.workbench.settings import load_settings

FOLDER = PROJECT / "workbench.example"


def in_a_shell(owner, command, **variables):
    program = owner.home / ".local" / "bin" / "skillfolio"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m skillfolio "$@"\n')
    program.chmod(0o755)
    env = {"HOME": str(owner.home), "PATH": "/usr/bin:/bin"} | variables
    subprocess.run(["/bin/sh", "-c", command], cwd=owner.cwd, env=env, check=True)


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


def test_the_gate_fails_a_fresh_runner_until_a_record_is_committed(owner):
    shutil.copy(FOLDER / "team" / "skillfolio.toml", owner.cwd)
    copy_examples(owner.cwd / "skills", "commit-messages", "commit-messages.backup-20260101")
    command = yaml.safe_load((FOLDER / "team" / "pull-request.yml").read_text())["jobs"]["gate"]["steps"][-1]["run"]

    def on_runner(name, code):
        return owner.run(*shlex.split(command.replace("$RUNNER_TEMP", str(owner.home / name)))[1:], code=code).stdout

    assert "1 proposal with no decision record" in on_runner("first", 1)
    shutil.copytree(FOLDER / "decisions", owner.cwd / "decisions")
    assert "Nothing is open; 1 proposal decided." in on_runner("second", 0)


def test_the_gate_annotates_a_new_error(owner):
    write_skill(owner.cwd / "skills" / "torn", body="Read [the guide](guide.md).\n")
    command = yaml.safe_load((FOLDER / "team" / "pull-request.yml").read_text())["jobs"]["gate"]["steps"][-2]["run"]
    assert "::error file=skills/torn/SKILL.md,line=6," in owner.run(*shlex.split(command)[1:], code=1).stdout


def test_the_crontab_line_audits_into_a_copy_of_the_folder(owner, first_audit):
    owner.workbench = shutil.copytree(FOLDER, owner.home / "skillfolio")
    shutil.copytree(first_audit.owner.workbench, owner.workbench, dirs_exist_ok=True)
    with (owner.workbench / "skillfolio.toml").open("a") as settings:
        settings.write(f"[roots]\nportfolio = '{first_audit.root}'\n")
    [line] = [line for line in (FOLDER / "crontab").read_text().splitlines() if not line.startswith("#")]
    # Cron cuts a command at a percent sign.
    in_a_shell(owner, re.fullmatch(r"\d+ \d+ \* \* \* ([^%]+)", line)[1])

    assert pointers(owner)["last_accepted"] > first_audit.report["run"]
    assert "No changes in 26 skills" in (owner.workbench / "audit.log").read_text()


def test_the_workflow_keeps_and_uploads_what_its_audit_writes(owner, first_audit):
    steps = yaml.safe_load((FOLDER / "github-actions.yml").read_text())["jobs"]["audit"]["steps"]
    [command] = [step["run"] for step in steps if step.get("name") == "Audit"]
    temp = owner.home / "temp"
    kept, uploaded = (
        temp / step["with"]["path"].removeprefix("${{ runner.temp }}/")
        for step in steps
        if "path" in step.get("with", {})
    )
    owner.workbench = shutil.copytree(first_audit.owner.workbench, kept)
    (owner.cwd / "skills").symlink_to(first_audit.root)
    in_a_shell(owner, command, RUNNER_TEMP=str(temp), PATH=f"{owner.home / '.local' / 'bin'}:/usr/bin:/bin")

    assert pointers(owner)["last_accepted"] > first_audit.report["run"]
    assert (uploaded / "index.md").is_file()
