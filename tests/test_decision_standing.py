"""Decisions that were made on one copy of a portfolio, in a clone where much has changed."""

import datetime
import shutil

import pytest
from deciding import decide, ledger_of, proposal_of, recorder_of
from runs import by_stage, copy_examples
from support import EXAMPLE, Owner, write_skill

from skillfolio.audit.decided import named_keeper


def append(skill, text):
    (skill / "SKILL.md").write_text((skill / "SKILL.md").read_text() + text)


@pytest.fixture(scope="module")
def clone(first_audit, tmp_path_factory):
    """Another path, another label, a fresh workbench and CRLF, with the records inside the root."""
    folder = tmp_path_factory.mktemp("clone")
    author, teammate = Owner(folder / "author"), Owner(folder / "teammate")
    shutil.copytree(first_audit.owner.workbench, author.workbench)
    root = shutil.copytree(EXAMPLE, teammate.cwd / "shared")
    recorder = recorder_of(author, decisions_dir=str(root / "decisions"))
    made = {kind: decide(recorder, kind) for kind in ("backup", "copies", "overlap", "family", "redirect")}
    made |= {kind: decide(recorder, kind, "accept") for kind in ("successor", "translation")}
    made["journey"] = decide(recorder, "journey", "defer", until=datetime.date(2020, 1, 1))

    shutil.copytree(root / "commit-messages", root / "commit-messages-copy")
    (root / "sql").mkdir()
    (root / "sql-query-tuning").rename(root / "sql" / "tuning")
    append(root / "outage-review", "\nShare the draft with the whole team.\n")
    shutil.rmtree(root / "deploy-nomad")
    shutil.copy(root / "test-driven-development" / "SKILL.md", root / "tdd-workflow" / "SKILL.md")
    write_skill(root / "decisions" / "stray")
    for path in root.rglob("*.md"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (teammate.cwd / "skillfolio.toml").write_text("decisions_dir = 'shared/decisions'\n")
    report = teammate.json("audit", root, "--fail-on", "new", code=1)
    by_id = {decision["id"]: decision for decision in report["decisions"]}
    return report, {kind: by_id[decision.id] for kind, decision in made.items()}


@pytest.mark.parametrize(
    ("kind", "standing", "answer", "change"),
    [
        pytest.param("successor", "current", "accept", "", id="untouched"),
        pytest.param("translation", "current", "accept", "is now shared:sql/tuning", id="moved"),
        pytest.param("copies", "carried", "reject", "shared:outage-review was edited", id="edited"),
        pytest.param("overlap", "reopened", None, "were overlap, and are now", id="relation-changed"),
        pytest.param("journey", "reopened", None, "deferred until 2020-01-01", id="lapsed"),
        pytest.param("family", "closed", "reject", "deploy-nomad is gone", id="member-gone"),
        pytest.param("backup", "current", None, "", id="member-new"),
    ],
)
def test_standing(clone, kind, standing, answer, change):
    report, decisions = clone
    decision = decisions[kind]
    [proposal] = [proposal for proposal in report["proposals"] if proposal["decision_id"] == decision["id"]]

    assert (decision["standing"], proposal["decision"]) == (standing, answer)
    assert change in " ".join(decision["changes"])
    assert bool(proposal["open_because"]) == (answer is None)


def test_the_keeper_is_followed_through_a_move(clone):
    assert clone[1]["translation"]["replacements"] == {"shared:sql-query-tuning-zh": "shared:sql/tuning"}


def test_only_the_new_member_fails_the_gate(clone):
    report, _ = clone
    [failing] = [proposal for proposal in report["proposals"] if proposal["id"] in report["gate"]["proposals"]]
    assert "did not decide on shared:commit-messages-copy" in failing["open_because"]


def test_the_folder_of_records_is_not_scanned(clone):
    assert not [skill for skill in clone[0]["skills"] if "decisions" in skill["id"]]


def test_a_teammates_pairs_are_judged_outside_the_budget_and_only_once(returning, tmp_path):
    teammate = Owner(tmp_path / "teammate")
    root = copy_examples(teammate.cwd / "skills", "tdd-workflow", "test-driven-development", "csv-cleanup")
    (teammate.cwd / "skillfolio.toml").write_text("decisions_dir = 'skills/decisions'\npair_budget = 0\n")
    assert teammate.json("audit", root)["pairs"] == []

    decide(recorder_of(returning, decisions_dir=str(root / "decisions")), "overlap")
    pulled, again = teammate.json("audit", root), teammate.json("audit", root)
    assert [(proposal["kind"], proposal["decision"]) for proposal in pulled["proposals"]] == [("overlap", "reject")]
    assert by_stage(pulled, "pid")["similarity"]
    assert by_stage(again, "pid")["similarity"] is None


def test_a_pack_is_decided_at_once_and_outlasts_an_audit_of_another_root(owner, tmp_path):
    names = ("csv-cleanup", "code-review", "tracker-query")
    roots = [copy_examples(tmp_path / pack, *names) for pack in ("new", "old")]
    owner.run("audit", *roots)
    recorder = recorder_of(owner)
    chosen = {
        named_keeper(way, proposal_of(recorder, "pack"), recorder.findings) for way in ("old", "old:", str(roots[1]))
    }
    decision = decide(recorder, "pack", "accept", keep=chosen.pop())
    assert not chosen
    assert decision.replacements == {f"new:{name}": f"old:{name}" for name in names}

    assert [decision["standing"] for decision in owner.json("audit", roots[0])["decisions"]] == ["unchecked"]
    assert [decision.standing for decision in ledger_of(owner).decisions] == ["current"]
