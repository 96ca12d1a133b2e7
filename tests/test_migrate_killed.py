"""The real command, killed at every call by which it changes a disk."""

import importlib
import os
import sys
from itertools import count

import pytest
from migrating import accepted, invoices
from support import snapshot, write_skill
from test_transaction import killed_at, own_home  # noqa: F401

from skillfolio.cli import app
from skillfolio.migration import applying, plan_store
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


def in_a_fork(owner, *arguments):
    def command():
        os.chdir(owner.cwd)
        sys.argv[1:] = ["migrate", *arguments, "--yes", "--json"]
        with pytest.raises(SystemExit) as end:
            app.run()
        assert not end.value.code

    return command


def status_by_the_next_command(owner):
    return owner.json("migrate", "list")["plans"][0]["status"]


@pytest.fixture
def planned(owner, root):
    """It edits a file, points a link anew and removes a folder."""
    invoices(root / "invoice-export", files={})
    invoices(root / "old-invoices", files={})
    write_skill(root / "month-end", body="Use the `old-invoices` skill.\n")
    (root / "alias").symlink_to("old-invoices")
    plan = owner.json("migrate", "plan", accepted(owner, root, keep="invoice-export"))["id"]
    # This only reads. It builds the validators once, and not in every fork.
    importlib.import_module("skillfolio.cli.migrate")
    applying.prepare(plan_store.find(workbench := Workbench(owner.workbench), plan).filed, workbench, Settings())
    return plan


def test_apply_killed(owner, root, planned):
    before, torn, outcomes = snapshot(root), [], []
    for step in count(0):
        if not killed_at(step, in_a_fork(owner, "apply", planned)):
            break
        torn.append(snapshot(root))
        status = status_by_the_next_command(owner)
        if status == "applied":
            outcomes.append(snapshot(root))
            owner.run("migrate", "rollback", planned, "--yes")
        assert snapshot(root) == before, step
    after = snapshot(root)
    assert outcomes
    assert all(outcome == after != before for outcome in outcomes)
    assert sum(entry not in (before, after) for entry in torn) > 3


def test_a_rollback_right_after_a_kill_succeeds(owner, root, planned):
    before = snapshot(root)
    for step in count(0, 3):
        assert killed_at(step, in_a_fork(owner, "apply", planned))
        if snapshot(root) != before:
            break
        status_by_the_next_command(owner)
    assert owner.json("migrate", "rollback", planned, "--yes")["status"] == "rolled-back"
    assert snapshot(root) == before


def test_rollback_killed(owner, root, planned):
    before, torn = snapshot(root), 0
    for step in count(0):
        if snapshot(root) == before:
            owner.run("migrate", "apply", planned, "--yes")
            after = snapshot(root)
        if not killed_at(step, in_a_fork(owner, "rollback", planned)):
            break
        torn += snapshot(root) not in (before, after)
        assert {"applied": after, "rolled-back": before}[status_by_the_next_command(owner)] == snapshot(root), step
    assert snapshot(root) == before
    assert torn > 3
