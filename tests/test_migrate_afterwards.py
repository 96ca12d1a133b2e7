"""What the audit and the decisions make of a migration."""

import pytest
from migrating import accepted, invoices, standing


@pytest.mark.parametrize(
    ("kind", "within"), [("retire", "."), ("retire", "invoice-export"), ("link", "."), ("deprecate", ".")]
)
def test_the_next_audit_is_complete_and_the_decision_closed(owner, tmp_path, kind, within):
    keeper, _ = (invoices(tmp_path / name / "invoice-export") for name in ("one", "two"))
    roots = [tmp_path / name / within for name in ("one", "two")]
    plan = owner.json("migrate", "plan", accepted(owner, *roots, keep=keeper), "--kind", kind)["id"]
    owner.run("migrate", "apply", plan, "--yes")
    assert standing(owner) == "closed"
    audit = owner.json("audit", *roots)
    assert (audit["complete"], audit["problems"], standing(owner)) == (True, [], "closed")
    assert all(proposal["decision"] for proposal in audit["proposals"])
    owner.run("migrate", "rollback", plan, "--yes")
    owner.run("audit", *roots)
    assert standing(owner) == "current"
