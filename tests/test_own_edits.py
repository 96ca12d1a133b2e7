"""What a plan or a fix means for the other decisions on the skills that it edits, and for earlier rollbacks."""

import shlex
import shutil

import pytest
from migrating import EXTRA, accepted, invoices
from support import EXAMPLE, snapshot

REFERENCE = "\nFor the costs of an incident, use the `old-invoices` skill.\n"


def append(skill, text):
    with (skill / "SKILL.md").open("a") as file:
        file.write(text)


def accept(owner, report, keep):
    proposal = next(proposal for proposal in report["proposals"] if f"skills:{keep}" in proposal["skills"])
    return owner.json("decide", proposal["id"], "--decision", "accept", "--keep", keep, "--rationale", "Enough.")["id"]


def apply(owner, decision, *flags):
    plan = owner.json("migrate", "plan", decision, *flags)["id"]
    owner.run("migrate", "apply", plan, "--yes")
    return plan


def standing(owner, decision):
    return next(entry["standing"] for entry in owner.json("decisions")["decisions"] if entry["id"] == decision)


def advised(done):
    """The arguments of the command that ends an error's advice."""
    return shlex.split(" ".join(done.stderr.split()).rpartition(": skillfolio ")[2])


@pytest.fixture
def root(tmp_path):
    """Two pairs of copies. Those of the second pair name a skill of the first."""
    root = tmp_path / "skills"
    invoices(root / "invoice-export")
    invoices(root / "old-invoices")
    for name in ("incident-postmortem", "postmortem-copy"):
        append(shutil.copytree(EXAMPLE / "incident-postmortem", root / name), REFERENCE)
    return root


@pytest.fixture
def decisions(owner, root):
    report = owner.json("audit", root)
    return accept(owner, report, "invoice-export"), accept(owner, report, "incident-postmortem")


@pytest.mark.parametrize("audit_again", [False, True])
def test_a_renamed_reference_keeps_the_other_decision_current(owner, root, decisions, audit_again):
    first, second = decisions
    apply(owner, first)
    assert "`invoice-export` skill" in (root / "postmortem-copy/SKILL.md").read_text()
    if audit_again:
        owner.run("audit", root)
    assert standing(owner, second) == "current"
    apply(owner, second)
    assert sorted(path.name for path in root.iterdir()) == ["incident-postmortem", "invoice-export"]


@pytest.mark.parametrize("audit_again", [False, True])
def test_a_fix_keeps_a_decision_current(owner, root, audit_again):
    entry = root / "invoice-export/SKILL.md"
    entry.write_bytes(b"\xef\xbb\xbf" + entry.read_bytes())
    decision = accept(owner, owner.json("audit", root), "invoice-export")
    assert owner.json("fix", entry.parent, "--apply", code=(0, 1))["id"]
    if audit_again:
        owner.run("audit", root)
    assert standing(owner, decision) == "current"
    apply(owner, decision)


def test_a_fix_that_renames_a_skill_calls_for_one_audit(owner, root):
    invoices(root / "invoice-export", name="Invoice_Export")
    decision = accept(owner, owner.json("audit", root), "invoice-export")
    [repair] = owner.json("fix", root / "invoice-export", code=(0, 1))["repairs"]
    owner.run("fix", root / "invoice-export", "--apply", "--accept", repair["id"], code=(0, 1))
    assert "changed since the audit" in " ".join(owner.run("migrate", "plan", decision, code=3).stderr.split())
    owner.run("audit", root)
    apply(owner, decision)


def test_a_decision_that_was_carried_out_stays_closed_under_a_later_plan(owner, root, decisions):
    first, second = decisions
    apply(owner, second, "--kind", "deprecate")
    apply(owner, first)
    owner.run("audit", root)
    assert standing(owner, second) == "closed"


@pytest.mark.parametrize("before_the_plan", [False, True])
def test_an_edit_by_the_owner_is_decided_again_as_advised(owner, root, decisions, before_the_plan):
    first, second = decisions
    if not before_the_plan:
        apply(owner, first)
    for name in ("incident-postmortem", "postmortem-copy"):
        append(root / name, "\nSend the report to the whole team.\n")
    if before_the_plan:
        apply(owner, first)
    assert "Audit the same roots again" in " ".join(owner.run("migrate", "plan", second, code=3).stderr.split())
    owner.run("audit", root)
    assert standing(owner, second) == "carried"
    renewed = owner.json(*advised(owner.run("migrate", "plan", second, code=2)))
    apply(owner, renewed["id"])
    assert not (root / "postmortem-copy").exists()


@pytest.mark.parametrize("kind", ["retire", "link"])
def test_a_member_that_a_plan_removed_is_not_taken_for_edited(owner, tmp_path, kind):
    keeper = invoices(tmp_path / "first/invoice-export", extra=EXTRA)
    gone = invoices(tmp_path / "second/old-invoices")
    earlier = accepted(owner, keeper.parent, gone.parent, keep=keeper)
    plan = owner.json("migrate", "plan", earlier, "--kind", kind)["id"]
    third = invoices(tmp_path / "third/billing")
    later = accepted(owner, gone.parent, third.parent, keep=gone)
    owner.run("migrate", "apply", plan, "--yes")
    assert "changed since the audit" in " ".join(owner.run("migrate", "plan", later, code=3).stderr.split())


@pytest.mark.parametrize("later", ["plan", "fix"])
def test_a_rollback_names_the_later_change_to_roll_back_first(owner, root, later):
    entry = root / "incident-postmortem/SKILL.md"
    entry.write_bytes(b"\xef\xbb\xbf" + entry.read_bytes())
    report, before = owner.json("audit", root), snapshot(root)
    first, second = accept(owner, report, "invoice-export"), accept(owner, report, "incident-postmortem")
    plan = apply(owner, first)
    change = apply(owner, second) if later == "plan" else owner.json("fix", entry.parent, "--apply", code=(0, 1))["id"]
    command = advised(owner.run("migrate", "rollback", plan, "--yes", code=3))
    assert command == [*(["migrate", "rollback"] if later == "plan" else ["fix", "--undo"]), change]
    owner.run(*command, *["--yes"] * (later == "plan"))
    owner.run("migrate", "rollback", plan, "--yes")
    assert snapshot(root) == before


def test_a_rollback_blames_no_later_plan_for_an_edit_by_the_owner(owner, root, decisions):
    first, second = decisions
    plan, later = apply(owner, first), apply(owner, second)
    owner.run("migrate", "rollback", later, "--yes")
    append(root / "postmortem-copy", "\nSend the report to the whole team.\n")
    refusal = " ".join(owner.run("migrate", "rollback", plan, "--yes", code=3).stderr.split())
    assert "save your version elsewhere" in refusal
    assert later not in refusal
