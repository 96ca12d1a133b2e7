"""Larger proposals that hold a pair which the owner has answered, or for which only one pair has evidence."""

import pytest
from migrating import EXTRA, accepted, invoices
from support import write_skill

TOPICS = {
    "kiln": "stoneware glaze firing cone shelf vent cooling bisque",
    "hive": "queen frames smoker nectar swarm brood honey wax",
    "sail": "jib tack halyard keel mooring reef winch rudder",
}


def mirrors(owner, name, claude="", codex=""):
    words = TOPICS[name].split()
    body = "".join(
        f"{n}. Inspect the {a}, then note how the {b} responds to {a}.\n"
        for n, (a, b) in enumerate(zip(words, words[::-1], strict=True), 1)
    )
    for agent, extra in ((".claude", claude), (".codex", codex)):
        write_skill(owner.home / agent / "skills" / name, description=f"Covers {TOPICS[name]}.", body=body + extra)


def drifts(owner):
    return [proposal for proposal in owner.json("audit")["proposals"] if proposal["kind"] == "mirror-drift"]


def decide(owner, proposal, answer, *more, code=0):
    return owner.json("decide", proposal["id"], "--decision", answer, "--rationale", "So.", *more, code=code)


@pytest.mark.parametrize("answer", ["defer", "reject"])
def test_accepting_a_bundle_leaves_out_a_pair_that_was_answered(owner, answer):
    mirrors(owner, "kiln", claude=EXTRA)
    earlier = accepted(owner, kind="mirror-drift", answer=answer)
    for name in ("hive", "sail"):
        mirrors(owner, name, claude=EXTRA)
    [bundle] = drifts(owner)
    assert f"leaves out what {earlier}" in bundle["open_because"]
    decide(owner, bundle, "defer")
    decide(owner, bundle, "accept")
    plan = owner.json("migrate", "plan", "--accepted")
    assert [move["skill"]["id"] for move in plan["moves"]] == ["codex-user:hive", "codex-user:sail"]
    owner.run("migrate", "apply", plan["id"], "--yes")
    assert [(proposal["decision"], proposal["decision_id"]) for proposal in drifts(owner)] == [(answer, earlier)]


def test_one_pairs_age_chooses_no_keeper_for_the_others(owner):
    mirrors(owner, "kiln", claude=EXTRA)
    for name in ("hive", "sail"):
        mirrors(owner, name, claude="Work at dawn.\n", codex="Work at dusk.\n")
    assert sorted(str(proposal["keeper"] or proposal["keeper_pack"]) for proposal in drifts(owner)) == [
        "None",
        "None",
        "claude-code-user:kiln",
    ]


def test_a_new_copy_does_not_merge_a_pair_that_was_rejected(owner, root):
    for name in ("first", "second"):
        invoices(root / name, "invoice-export")
    accepted(owner, root, answer="reject")
    invoices(root / "third", "invoice-export")
    [proposal] = (
        proposal for proposal in owner.json("audit", root)["proposals"] if proposal["action"] == "merge-evaluate"
    )
    decide(owner, proposal, "accept", code=2)
    decide(owner, proposal, "accept", "--keep", "third", code=2)
    plan = owner.json("migrate", "plan", decide(owner, proposal, "accept", "--keep", "first")["id"])
    assert [move["skill"]["id"] for move in plan["moves"]] == ["skills:third"]
