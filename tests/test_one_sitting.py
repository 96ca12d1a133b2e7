"""From the first audit to a clean portfolio: one review, one plan, one rollback."""

import re
import shlex
import shutil
import tarfile

import pytest
from migrating import EXTRA, invoices
from support import EXAMPLE, SHARED, snapshot
from terminal import Reviewer

ARCHIVE = SHARED / "data/portfolio.tar.xz"
PAIRS = ("incident-postmortem", "commit-messages")


@pytest.fixture
def root(tmp_path):
    """Three pairs of copies. Only `old-invoices` has a section that its copy lacks."""
    root = tmp_path / "skills"
    invoices(root / "invoice-export", fields="version: 2.0.0\n")
    invoices(root / "old-invoices", extra=EXTRA, fields="version: 1.0.0\n")
    for name, copy in zip(PAIRS, ("postmortem-copy", "commits"), strict=True):
        shutil.copytree(EXAMPLE / name, root / name)
        shutil.copytree(EXAMPLE / name, root / copy)
    return root


def folders(root):
    return sorted(folder.name for folder in root.iterdir())


def accept_all(owner, root):
    """By the skill that stays, the id of each decision."""
    decisions = {}
    for proposal in owner.json("audit", root)["proposals"]:
        for keep in {*PAIRS, "invoice-export"} & {skill.partition(":")[2] for skill in proposal["skills"]}:
            flags = ("--decision", "accept", "--keep", keep, "--rationale", "Enough.")
            decisions[keep] = owner.json("decide", proposal["id"], *flags)["id"]
    return decisions


def test_one_plan_leaves_a_blocked_decision_out_and_one_rollback_undoes_the_rest(owner, root):
    before, decisions = snapshot(root), accept_all(owner, root)
    plan = owner.json("migrate", "plan", "--accepted")
    [left_out] = plan["left_out"]
    assert left_out["decision"] == decisions["invoice-export"]
    assert "Credit notes" in left_out["because"]

    owner.run("migrate", "apply", plan["id"], "--yes")
    assert folders(root) == sorted([*PAIRS, "invoice-export", "old-invoices"])
    assert len(list((owner.workbench / "backups").iterdir())) == 1
    standings = {entry["id"]: entry["standing"] for entry in owner.json("decisions")["decisions"]}
    assert [standings[decisions[name]] for name in (*PAIRS, "invoice-export")] == ["closed", "closed", "current"]
    owner.run("migrate", "rollback", plan["id"], "--yes")
    assert snapshot(root) == before


def test_the_flags_that_a_left_out_decision_names_take_it_in(owner, root):
    accept_all(owner, root)
    [left_out] = owner.json("migrate", "plan", "--accepted")["left_out"]
    flags = shlex.split(left_out["because"].partition("add ")[2].partition(" to `")[0])
    plan = owner.json("migrate", "plan", "--accepted", *flags)
    assert (plan["status"], plan["left_out"], len(plan["decisions"])) == ("planned", [], 3)
    refused = owner.run("migrate", "plan", "--accepted", "--accept-loss", "nothing", code=2)
    assert "no loss named" in refused.stderr


def test_with_nothing_accepted_it_says_how_to_accept(owner, root):
    owner.run("audit", root)
    assert "skillfolio review" in owner.run("migrate", "plan", "--accepted", code=2).stderr
    assert "either" in owner.run("migrate", "plan", code=2).stderr


def review_invoices(reviewer):
    """Accept the card about the invoices, and skip the others."""
    card = reviewer.press("b", "1 of 3")
    for number in (2, 3):
        if "invoice" not in card:
            card = reviewer.press("s", f"{number} of 3")
    reviewer.press("aq", "[y/N]")
    return " ".join(card.split())


def test_accepting_a_card_accepts_the_losses_that_it_shows(owner, root):
    owner.run("audit", root)
    with Reviewer(owner) as reviewer:
        card = review_invoices(reviewer)
        reviewer.press("n\n", "No skill has changed")
    assert "If 1 stays: 1 section (“Credit notes”). If 2 stays: nothing." in card
    assert len(folders(root)) == 6
    assert owner.json("migrate", "plan", "--accepted")["left_out"] == []


def test_a_loss_that_the_card_did_not_show_is_not_accepted(owner, root):
    owner.run("audit", root)
    with Reviewer(owner) as reviewer:
        review_invoices(reviewer)
    [record] = (owner.workbench / "decisions").glob("*.md")
    record.write_text(record.read_text().replace(": l-", ": l-0"))
    [left_out] = owner.json("migrate", "plan", "--accepted", code=(0, 1))["left_out"]
    assert "Credit notes" in left_out["because"]


def test_the_same_answer_for_all_accepts_no_loss_unseen(owner, root):
    owner.run("audit", root)
    with Reviewer(owner) as reviewer:
        first = reviewer.press("b", "1 of 3")
        assert "1 more accepted. 1 need a look." in reviewer.press("sa*b" if "invoice" in first else "a*", "more")


def test_review_filters_by_kind_and_agent(owner, root):
    kinds = [proposal["kind"] for proposal in owner.json("audit", root)["proposals"]]
    for kind in {*kinds, "redirect"}:
        assert len(owner.json("review", "--kind", kind)["packets"]) == kinds.count(kind)
    assert owner.json("review", "--provider", "codex")["packets"] == []
    assert "Give one of" in owner.run("review", "--kind", "nothing", code=2).stderr


@pytest.mark.slow
@pytest.mark.skipif(not ARCHIVE.exists(), reason="The real portfolios are not part of the project.")
def test_a_stale_pack_goes_in_two_commands_and_comes_back_in_one(owner, tmp_path):
    root, packs = owner.home / ".codex/skills", ("marketing", "marketing-copy")
    with tarfile.open(ARCHIVE) as archive:
        members = [member for member in archive if member.name.partition("/")[2].partition("/")[0] in packs]
        archive.extractall(tmp_path, members, filter="data")
    shutil.copytree(tmp_path / "portfolio", root)
    before = snapshot(root)

    owner.run("audit")
    with Reviewer(owner) as reviewer:
        assert "Left out" not in reviewer.press("aq", "[y/N]")
        plan = re.search(r"Applied (m-\w+)", reviewer.press("y\n", "To undo"))[1]
    assert [path.parent.name for path in (root / "marketing-copy").glob("*/SKILL.md")] == ["form-cro"]
    owner.run("migrate", "rollback", plan, "--yes")
    assert snapshot(root) == before
