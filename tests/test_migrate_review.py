"""The reviewer against plans that a faulty planner might make."""

import pytest
from migrating import EXTRA, SCRIPT, accepted, invoices
from support import Owner, write_skill

from skillfolio.audit.results import stored_findings
from skillfolio.migration import plan_store
from skillfolio.migration.changes import Draft
from skillfolio.migration.plan import Handover, PlannedEdit
from skillfolio.migration.planner.allowed_changes import AllowedChanges
from skillfolio.migration.planner.planning import review
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    owner = Owner(folder := tmp_path_factory.mktemp("review"))
    root = folder / "skills"
    invoices(root / "invoice-export")
    write_skill(invoices(root / "old-invoices", extra=EXTRA, files=SCRIPT | {"rates.csv": "1"}) / "child")
    write_skill(root / "bystander")
    decision = accepted(owner, root, keep="invoice-export")
    workbench = Workbench(owner.workbench)
    plan = plan_store.find(workbench, owner.json("migrate", "plan", decision, code=1)["id"]).filed.plan
    findings = stored_findings(workbench, workbench.load_run(), Settings())
    return root, plan, AllowedChanges(findings.ledger.decision(decision), findings)


def also(plan, draft):
    writes = (*plan.change.writes, *draft.change_set().writes)
    return {"change": plan.change.model_copy(update={"writes": writes})}


def removing(name):
    def forge(root, plan, draft):
        draft.remove(root / name)
        return also(plan, draft)

    return forge


def rewriting_a_bystander(root, plan, draft):
    draft.write(path := root / "bystander/SKILL.md", path.read_bytes().replace(b"small", b"large"))
    return also(plan, draft) | {"edits": (PlannedEdit(path=str(path), line=1, before="", after=""),)}


def swapping(root, plan, draft):
    return {"moves": tuple(Handover(skill=move.keeper, keeper=move.skill) for move in plan.moves)}


def misquoting_a_hash(root, plan, draft):
    first, *rest = plan.change.writes
    wrong = first.model_copy(update={"before": first.before.model_copy(update={"sha256": "0" * 64})})
    return {"change": plan.change.model_copy(update={"writes": (wrong, *rest)})}


def hiding(kind):
    return lambda root, plan, draft: {"losses": tuple(loss for loss in plan.losses if loss.kind != kind)}


@pytest.mark.parametrize(
    ("forge", "fault"),
    [
        (removing("bystander"), "no part of the decision"),
        (removing("old-invoices/child"), "no part of the decision"),
        (removing("invoice-export/scripts"), "part of a keeper"),
        (rewriting_a_bystander, "more than update a reference"),
        (swapping, "does not replace"),
        (misquoting_a_hash, "not as the plan found it"),
        (hiding("file"), "rates.csv of skills:old-invoices would be gone"),
        (hiding("section"), "of SKILL.md in skills:old-invoices would be gone"),
    ],
)
def test_a_faulty_plan_is_rejected(honest, forge, fault):
    root, plan, authority = honest
    draft = Draft([root])
    forged = plan.model_copy(update=forge(root, plan, draft))
    verdict = review(forged, authority, draft.contents, 100)
    assert verdict.plan_sha256 == forged.sha256
    assert fault in verdict.faults[0]
