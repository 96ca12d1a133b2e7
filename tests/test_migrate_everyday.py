"""What an owner does around a plan: tidying up, linking skills in, editing afterwards, and reading its screens."""

import os
import re
import shutil
from pathlib import Path

import pytest
from migrating import EXTRA, accept_all, accepted, invoices
from support import snapshot

from skillfolio.migration import plan_store
from skillfolio.migration.view import PlanView
from skillfolio.output.screen import Screen
from skillfolio.workbench.workbench import Workbench


def test_a_rollback_makes_the_emptied_folders_again_but_follows_no_link(owner, root, tmp_path):
    invoices(root / "invoice-export")
    invoices(root / "old/money/invoice-export")
    before = snapshot(root)
    plan = owner.json("migrate", "plan", accepted(owner, root, keep="skills:invoice-export"))["id"]
    owner.run("migrate", "apply", plan, "--yes")
    shutil.rmtree(root / "old")
    (root / "old").symlink_to(owner.cwd)
    assert f"since {plan} was applied" in owner.run("migrate", "rollback", plan, "--yes", code=3).stderr
    assert not os.listdir(owner.cwd)
    (root / "old").unlink()
    owner.run("migrate", "rollback", plan, "--yes")
    assert snapshot(root) == before


def test_a_refused_rollback_says_how_to_go_on(owner, root):
    invoices(root / "invoice-export")
    old = invoices(root / "old-invoices") / "SKILL.md"
    before = snapshot(root)
    plan = owner.json("migrate", "plan", accepted(owner, root, keep="invoice-export"), "--kind", "deprecate")["id"]
    owner.run("migrate", "apply", plan, "--yes")
    old.write_text("Mine.")
    refusal = owner.run("migrate", "rollback", plan, "--yes", code=3).stderr
    shutil.copyfile(re.search(r"copy (.+) in its place", refusal)[1], old)
    owner.run("migrate", "rollback", plan, "--yes")
    assert snapshot(root) == before


@pytest.mark.parametrize("kind", ["retire", "link", "absorb"])
def test_a_skill_that_is_linked_in_keeps_its_folder(owner, kind):
    keeper = invoices(owner.home / ".claude/skills/invoice-export")
    (link := keeper.with_name("old-invoices")).symlink_to(checkout := invoices(owner.home / "code/old-invoices"))
    before, own = snapshot(owner.home), snapshot(checkout)
    plan = owner.json("migrate", "plan", accepted(owner, keep="invoice-export"), "--kind", kind)["id"]
    assert "stays on disk" in owner.run("migrate", "show", plan).stdout
    owner.run("migrate", "apply", plan, "--yes")
    assert (snapshot(checkout), link.resolve()) == (own, keeper)
    assert [skill["name"] for skill in owner.json("audit")["skills"]] == ["invoice-export"]
    owner.run("migrate", "rollback", plan, "--yes")
    assert snapshot(owner.home) == before


def test_a_new_decision_points_at_the_work_on_an_earlier_draft(owner, root):
    keeper = invoices(root / "invoice-export")
    invoices(root / "old-invoices", extra=EXTRA)
    (draft,) = owner.json("migrate", "plan", accepted(owner, root, keep="invoice-export"), "--kind", "draft")["drafts"]
    Path(draft).write_text("An hour's work.")
    (keeper / "notes.txt").write_text("New.")
    again = owner.json("migrate", "plan", accepted(owner, root, keep="invoice-export"), "--kind", "draft")
    assert any(draft in note for note in again["notes"])


def test_a_draft_that_renames_its_skill_blocks(owner, root):
    keeper = invoices(root / "invoice-export") / "SKILL.md"
    invoices(root / "old-invoices")
    planning = ("migrate", "plan", accepted(owner, root, keep="invoice-export"), "--kind", "draft")
    (draft,) = owner.json(*planning)["drafts"]
    Path(draft).write_text(keeper.read_text().replace("name: invoice-export", "name: billing"))
    assert owner.json(*planning, code=1)["regressions"] == ["skills:invoice-export#field-name"]


def test_the_questions_show_what_each_answer_would_do(owner, root, capsys):
    (invoices(root / "invoice-export") / "scripts/export.py").chmod(0o755)
    (invoices(root / "old-invoices", extra=EXTRA) / "scripts/export.py").chmod(0o644)
    decision = accepted(owner, root, keep="invoice-export")
    assert f"migrate plan {decision}" in owner.run("migrate", "apply", decision, code=2).stderr
    proposal = owner.json("decisions")["decisions"][0]["proposal"]
    plan = owner.json("migrate", "plan", proposal, "--kind", "sync", code=1)
    owner.run("migrate", "apply", plan["id"], "--yes", *accept_all(plan))

    view = PlanView(plan_store.find(Workbench(owner.workbench), plan["id"]), Screen(), str)
    view.print_before_applying()
    screen = capsys.readouterr().out
    assert all(words in screen for words in ("mode 644 → 755", "Losses that you accepted", "Credit notes"))
    view.print_before_rolling_back()
    screen = capsys.readouterr().out
    assert all(words in screen for words in ("2 to restore", "mode 755 → 644"))
