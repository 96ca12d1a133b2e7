"""Plans for a fork that still names its original, and for mirrors in agents with different skills."""

import pytest
from deciding import recorder_of
from migrating import DESCRIPTION, EXTRA, accepted, invoices, losses
from support import write_skill

NOTES = {
    "NOTES.md": "Test the `invoice-export` skill.\n\nRun skills/invoice-export/run.sh first.\n",
    "run.sh": "true\n",
}


@pytest.mark.parametrize(
    ("both", "own", "blocking"),
    [
        pytest.param("", "", [], id="inherited-in-a-document-aside"),
        pytest.param("\nFollow NOTES.md.\n", "", ["NOTES.md:3"], id="path-that-the-agent-is-led-to"),
        pytest.param("", "\nThen call the `invoice-export` skill.\n", ["SKILL.md:28"], id="own-call"),
    ],
)
def test_the_card_and_the_plan_agree_on_a_forks_mentions_of_its_original(owner, root, both, own, blocking):
    invoices(root / "invoice-export", extra=both, files=NOTES)
    invoices(root / "my-export", extra=both + EXTRA + own, files=NOTES)
    plan = owner.json("migrate", "plan", accepted(owner, root, keep="my-export"), code=int(bool(blocking)))
    assert losses(plan) == {("reference", f"skills:my-export/{place}") for place in blocking}
    recorder = recorder_of(owner)
    on_card = recorder.losses(recorder.findings.proposals[0], "skills:my-export", ())
    assert {(loss.kind, loss.what) for loss in on_card} == losses(plan)


def test_an_audit_names_an_accepted_decision_until_it_is_carried_out(owner, root):
    invoices(root / "invoice-export")
    invoices(root / "invoice-export-old")
    decision = accepted(owner, root, keep="invoice-export")
    for mode in ("daily", "weekly"):
        assert owner.run("audit", root, "--mode", mode).stdout.count(f"skillfolio migrate plan {decision}") == 1
    owner.run("migrate", "apply", owner.json("migrate", "plan", decision)["id"], "--yes")
    assert "migrate plan" not in owner.run("audit", root).stdout


@pytest.mark.parametrize(("agent", "blocked"), [(".claude", False), (".codex", True)])
def test_a_request_can_only_go_to_a_skill_of_the_same_agent(owner, agent, blocked):
    invoices(owner.home / ".claude/skills/invoice-export", extra=EXTRA)
    wider = DESCRIPTION.replace(' or "', ', "chase overdue invoices" or "')
    invoices(owner.home / ".codex/skills/invoice-export", description=wider)
    write_skill(
        owner.home / agent / "skills/reminders",
        description="Writes letters to chase late or overdue rent, and files each reply with the lease.",
    )
    decision = accepted(owner, kind="mirror-drift", keep="claude-code-user:invoice-export")
    plan = owner.json("migrate", "plan", decision, code=int(blocked))
    assert losses(plan) == ({("request", "chase overdue invoices")} if blocked else set())
