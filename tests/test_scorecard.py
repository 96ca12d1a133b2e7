"""The command, its file and the programs that it starts."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import psutil
import pyromark
import pytest
from support import Owner, snapshot, write_skill

from skillfolio.checks.scorecard.card import score_folder
from skillfolio.checks.scorecard.lookup import SkillLookup
from skillfolio.checks.scorecard.rules import Hub
from skillfolio.contracts.failures import RefusedLayout, SkillfolioError
from skillfolio.fix.scorecard import split_fixes
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.programs import argv_of, run_program

SOUND = "## Prerequisites\n\nNone.\n\n## Example\n\n```\npython3 scripts/run.py\n```\n"
PASSWORD = "tu" + "lip77"


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """At L2, with a hub that knows one dependency alone."""
    owner = Owner(tmp_path_factory.mktemp("scorecard"))
    marker = owner.cwd / "ran"
    files = {
        "scripts/run.py": f"import os\nos.system('touch {marker} --force ' + input()); password = '{PASSWORD}'\n",
        "scripts/run.sh": f"touch {marker}\nOUT=/home/mhopper/a # ` <img src=x> [a](https://b.example)\n",
        "AUDIT-2020-01-01.md": "An earlier one.\n",
    }
    fields = "metadata:\n  requires: [published, nowhere]\n"
    folder = write_skill(owner.cwd / "skills" / "demo", body=SOUND + "Retry as needed.\n", fields=fields, files=files)
    before = snapshot(owner.cwd)
    hub = shlex.join(["sh", "-c", 'test "$1" = published', "hub"])
    done = owner.run("scorecard", "demo", "--depth", "L2", "--hub-command", hub, "--json", code=1)
    assert snapshot(owner.cwd) == before
    card = json.loads(done.stdout)
    assert card["path"] == str(folder.resolve())
    assert Path(card["scorecard"]).is_relative_to(owner.workbench.resolve())
    return card, Path(card["scorecard"]).read_text(encoding="utf-8")


def test_json_adds_up(faulty):
    card, _ = faulty
    rules = {rule["id"]: rule for rule in card["rules"]}
    assert (len(rules), card["max"], card["passed"]) == (44, 115, False)
    assert card["score"] == 115 - sum(rule["deducted"] for rule in rules.values())
    assert card["unchecked_points"] == sum(
        rule["points"] for rule in rules.values() if rule["outcome"] == "needs-review"
    )
    failed = {code for code, rule in rules.items() if rule["outcome"] == "fail"}
    assert failed == {"D2-W1", "D3-E1", "D5-E1", "D7-W1", "D7-W2"}
    assert all(rule["evidence"] for rule in rules.values() if rule["outcome"] in {"fail", "needs-review"})
    assert rules["D7-W2"]["level"] == "ERR"
    assert [(dependency["skill"], dependency["status"]) for dependency in card["dependencies"]] == [
        ("nowhere", "not-found"),
        ("published", "on-hub"),
    ]
    assert [advisory["file"] for advisory in card["advisories"]] == ["SKILL.md", "AUDIT-2020-01-01.md"]


def test_the_file_is_whole_inert_and_without_secrets(faulty):
    card, page = faulty
    assert re.fullmatch(r"AUDIT-\d{4}-\d\d-\d\d\.md", Path(card["scorecard"]).name)
    assert all(f"| {rule['id']} |" in page for rule in card["rules"])
    assert all(heading in page for heading in ("## V. Fix", "### 5.1", "### 5.2", "## VI. Skill Dependencies"))
    assert "img src" in page
    assert not re.search("<img|<a ", pyromark.html(page))
    assert PASSWORD not in page + json.dumps(card)


def test_a_sound_skill_passes_at_l1(owner, root):
    folder = write_skill(root / "demo", body=SOUND, fields="version: 1.0.0\n", files={"scripts/run.py": "print(1)\n"})
    printed = owner.run("scorecard", folder, "--output", owner.cwd).stdout
    assert "112/112 PASS" in printed
    assert "ERR: 0 | WARN: 0" in printed
    assert len(list(owner.cwd.glob("AUDIT-*.md"))) == 1
    assert not owner.workbench.exists()


def test_names_are_never_guessed(owner, root, monkeypatch):
    monkeypatch.setenv("HOME", str(owner.home))
    monkeypatch.setenv("SKILLFOLIO_SYSTEM_ROOT", owner.env["SKILLFOLIO_SYSTEM_ROOT"])
    for name in set(os.environ) - {*owner.env, "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.chdir(owner.cwd)
    mail = write_skill(root / "office" / "mail")
    for folder in (root, owner.home / ".claude" / "skills"):
        write_skill(folder / "twin")
    shelves = SkillLookup(Settings(roots={"team": str(root)}), Workbench(root / "state"))
    assert shelves.find("mail") == shelves.find(str(mail / "SKILL.md")) == mail.resolve()
    for reference, said in {"twin": "2 skills", "mial": "Did you mean mail", str(root): "not a skill"}.items():
        with pytest.raises(SkillfolioError, match=said):
            shelves.find(reference)
    with pytest.raises(RefusedLayout):
        shelves.require_workbench_outside(mail.resolve())


@pytest.mark.parametrize(
    ("head", "is_automatic"), [("description: Use when mail is to be sorted by sender.", True), ("name: demo", False)]
)
def test_only_what_fix_mends_is_automatic(head, is_automatic, root):
    folder = write_skill(root / "demo", files={"SKILL.md": f"---\n{head}\n---\n{SOUND}"})
    fixes = split_fixes(score_folder(folder, Settings()), Settings())
    assert [entry.id for entry in fixes.automatic] == ["D4-E1"] * is_automatic


@pytest.mark.parametrize(
    ("script", "name", "published"),
    [
        ('test "$1" = mail', "mail", True),
        ("exit 1", "mail", False),
        ("echo connection refused >&2; exit 1", "mail", None),
        ("exit 7", "mail", None),
        ("exit 0", "--help", None),
        ("exit 0", "a; b", None),
    ],
)
def test_hub_answers(script, name, published):
    assert Hub(["sh", "-c", script, "hub"]).ask(name).published is published


def test_a_hub_that_is_absent_or_slow_cannot_verify(root):
    assert "could not be started" in Hub([str(root / "hub")]).ask("mail").reason
    assert "took more than" in Hub(["sh", "-c", "sleep 9"], timeout=0.05).ask("mail").reason


def test_a_program_ends_with_its_children():
    done = run_program(["sh", "-c", "sleep 60 & echo $!; cat"], timeout=20, stdin="x" * 100, limit=30)
    assert (done.ok, done.truncated, len(done.stdout)) == (True, True, 30)
    try:
        child = psutil.Process(int(done.stdout.split()[0]))
        psutil.wait_procs([child], timeout=0.1)
        assert child.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass


def test_commands_are_split_without_a_shell():
    assert argv_of(f"{shlex.quote(sys.executable)} 'a b' $HOME") == [sys.executable, "a b", "$HOME"]
    with pytest.raises(SkillfolioError, match="quotes"):
        argv_of("hub 'open")
