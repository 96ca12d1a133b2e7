"""`fit` before and after a copy is merged or deleted."""

import shutil

import pytest
from homes import write
from migrating import EXTRA, accepted, invoices, losses
from test_fit import claude, install, skills, used  # noqa: F401

pytestmark = pytest.mark.usefixtures("claude")


@pytest.fixture
def folder(owner):
    return owner.home / ".claude/skills"


@pytest.mark.parametrize("audit_first", [True, False])
def test_the_keeper_of_a_used_copy_is_listed_in_full_before_and_after_the_merge(owner, folder, audit_first):
    shutil.copytree(invoices(folder / "invoice-export"), folder / "invoice-export-copy")
    used(owner, "invoice-export-copy")
    if audit_first:
        owner.run("audit", "--usage")
    listings = skills(owner.json("fit", "--usage", "--apply", "--yes"))
    assert (listings["invoice-export"], listings["invoice-export-copy"]) == ("full", "off")
    assert owner.json("fit")["status"] == "unchanged"

    plan = owner.json("migrate", "plan", accepted(owner, "--usage", kind="backup"))["id"]
    owner.run("migrate", "apply", plan, "--yes")
    assert skills(owner.json("fit", "--usage"), "because")["invoice-export"].startswith("It was used 1 time")
    for report in (
        owner.json("audit", "--usage"),
        owner.json("providers", "--usage", "--provider", "claude-code")["providers"][0],
    ):
        assert {skill["name"] for skill in report["skills"] if skill["usage"]["count"]} == {"invoice-export"}


def test_a_keeper_that_is_listed_by_name_blocks_the_plan(owner, folder):
    invoices(folder / "invoice-export")
    invoices(folder / "export-bills")
    write(folder.parent / "settings.json", {"skillOverrides": {"invoice-export": "name-only"}})
    plan = owner.json("migrate", "plan", accepted(owner, keep="invoice-export", kind="copies"), code=1)
    assert losses(plan) == {("agent", "claude-code")}
    assert "would not list the description of" in plan["losses"][0]["detail"]


def test_fit_follows_the_owners_keeper_and_a_pin_passes_to_it(owner, folder):
    invoices(folder / "invoice-export")
    invoices(folder / "invoice-export-old", "invoice-export-old")
    decision = accepted(owner, keep="invoice-export-old", kind="backup")
    assert skills(owner.json("fit", "--pin", "invoice-export", "--apply", "--yes"))["invoice-export-old"] == "full"
    owner.run("migrate", "apply", owner.json("migrate", "plan", decision)["id"], "--yes")
    assert "which is pinned" in skills(owner.json("fit", "--usage"), "because")["invoice-export-old"]


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_copy_whose_original_is_deleted_raises_an_alert_and_is_listed_again(owner, agent):
    folder, only = owner.home / f".{agent.removesuffix('-code')}/skills", ("--provider", agent)
    for number in range(20, 100 if agent == "codex" else 0):
        install(folder, f"skill-{number}")
    invoices(folder / "invoice-export")
    fork = invoices(folder / "my-invoice-export", extra=EXTRA)
    owner.run("audit", *only)
    assert skills(owner.json("fit", *only, "--apply", "--yes"))["invoice-export"] == "off"
    renamed = fork.rename(folder / "our-invoice-export")
    assert owner.json("audit", *only)["alerts"] == []
    renamed.rename(fork)
    owner.run("audit", *only)

    shutil.rmtree(fork)
    [alert] = owner.json("audit", *only)["alerts"]
    assert (alert["kind"], alert["skill"].partition(":")[2]) == ("not-loaded", "invoice-export")
    assert f"skillfolio fit --provider {agent} --apply" in alert["message"]
    assert skills(owner.json("fit", *only, "--apply", "--yes"))["invoice-export"] != "off"
    assert owner.json("audit", *only)["alerts"] == []
