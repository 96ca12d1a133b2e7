"""Recording an answer, and reading records as people edit and merge them."""

import re
import shutil
from pathlib import Path

import pytest
from deciding import decide, ledger_of, proposal_of, recorder_of
from migrating import invoices
from runs import by_stage, edited, journal
from support import snapshot, write_skill

from skillfolio.audit.decided import named_keeper
from skillfolio.contracts.decisions import Answer
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.decisions.records import read_records
from skillfolio.decisions.view import next_step
from skillfolio.workbench.settings import Settings

RECORD = f"""---
id: d-0001
date: 2026-12-25
owner: no
proposal: p-0123456789
decision: reject
source_hashes:
  "team:a": {"1" * 64}
  "team:b": {"2" * 64}
---

Both are wanted. Voilà.
"""
LABELS = """# Labels

1. Load a sheet of sticky paper into the printer by the window.
2. Look up every street and postcode in the courier's directory.
3. Print one test label, and hold it against an envelope.
4. Weigh each parcel and stamp it before the van comes at noon.

Damaged sheets jam the rollers, so throw them away.
"""


def by_kind(report):
    return {proposal["kind"]: proposal for proposal in report["proposals"]}


def test_a_decided_proposal_stays_in_the_json_and_is_raised_nowhere(returning, first_audit):
    asked = by_kind(first_audit.report)["successor"]
    key = "ghp_" + "aB3dE5gH7jK9" * 3
    flags = (
        "--decision",
        "accept",
        "--keep",
        "release-notes",
        "--rationale",
        f"Not {key}\x1b[2J\n<<<<<<< this",
        "--owner",
        "é",
    )
    made = returning.json("decide", asked["id"][:7], *flags)
    records = snapshot(returning.workbench / "decisions")
    text = Path(made["path"]).read_text()

    assert (made["standing"], made["owner"], made["keeper"]) == ("current", "é", "portfolio:release-notes")
    assert made["replacements"] == {"portfolio:release-notes-v2": "portfolio:release-notes"}
    assert made["next"].endswith(f"migrate plan {made['id']}")
    assert key not in text
    assert "Not [redacted]\\x1b[2J\n" in text
    assert str(first_audit.root.parent) not in text
    assert [line["actor"] for line in journal(returning) if line["event"] == "decided"] == ["owner"]

    report = returning.json("audit", first_audit.root, "--fail-on", "new", code=1)
    decided = by_kind(report)["successor"]
    assert [decided[f"decision{field}"] for field in ("", "_id", "_standing")] == ["accept", made["id"], "current"]
    waiting = [proposal for proposal in report["proposals"] if proposal["gain"] and proposal != decided]
    assert report["gate"]["proposals"] == [proposal["id"] for proposal in waiting if proposal["action"] != "defer"]
    assert [stage for stage, pid in by_stage(report, "pid").items() if pid] == ["inventory"]
    assert asked["id"] not in returning.run("show").stdout
    assert [packet["proposal"] for packet in returning.json("review")["packets"]] == waiting
    assert snapshot(returning.workbench / "decisions") == records


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--decision", "accept", "--rationale", " "), "is empty"),
        (("--decision", "reject", "--rationale", "x", "--keep", "outage-review"), "Drop --keep"),
        (("--decision", "accept", "--rationale", "x", "--until", "2099-01-01"), "Only a deferral"),
        (("--decision", "accept", "--rationale", "x", "--keep", "csv-cleanup"), "none of the skills"),
    ],
)
def test_wrong_usage_records_nothing(returning, first_audit, flags, said):
    assert said in returning.run("decide", by_kind(first_audit.report)["copies"]["id"], *flags, code=2).stderr
    assert not (returning.workbench / "decisions").exists()


def test_an_edited_or_unverified_proposal_is_refused(returning, first_audit):
    recorder = recorder_of(returning)
    with edited(first_audit.root / "outage-review" / "SKILL.md"), pytest.raises(SkillfolioError, match="has changed"):
        decide(recorder, "copies")
    recorder.findings.verdicts.proposals[proposal_of(recorder, "family").id] = "returned"
    with pytest.raises(SkillfolioError, match="unverified"):
        decide(recorder, "family")
    assert not recorder.folder.exists()


def test_a_keeper_is_named_by_id_path_or_a_name_that_is_its_alone(returning, first_audit):
    recorder, backup = recorder_of(returning), "commit-messages.backup-20260101"
    proposal = proposal_of(recorder, "backup")
    for reference in (f"portfolio:{backup}", backup, f"./{backup}/", str(first_audit.root / backup / "SKILL.md")):
        assert named_keeper(reference, proposal, recorder.findings) == f"portfolio:{backup}"
    assert decide(recorder, "backup", "accept").keeper == "portfolio:commit-messages"
    assert decide(recorder, "overlap", "accept").keeper is None


def test_an_accepted_sharpening_names_the_command_that_drafts_it(owner, root):
    invoices(root / "invoice-export")
    description = 'Prints address labels for the post room. Use when asked to "export invoices".'
    write_skill(root / "post-labels", description=description, body=LABELS)
    asked = by_kind(owner.json("audit", root))["collision"]
    made = owner.json("decide", asked["id"], "--decision", "accept", "--rationale", "They compete.")
    assert made["next"].endswith(f"migrate plan {made['id']}")
    plan = owner.json("migrate", "plan", made["id"])
    assert (plan["status"], len(plan["drafts"])) == ("draft", 2)

    (decision,) = ledger_of(owner).decisions

    def has_a_step(**fields):
        return bool(next_step(decision.model_copy(update={"record": decision.record.model_copy(update=fields)})))

    assert has_a_step(kind="mirror-drift")
    assert not has_a_step(kind="name-collision")
    assert not has_a_step(kind="justified")
    assert not has_a_step(decision=Answer.REJECT)


def test_a_second_answer_supersedes_the_first_and_leaves_its_file(returning):
    recorder = recorder_of(returning)
    first = decide(recorder, "backup", "accept")
    before = snapshot(recorder.folder)
    second = decide(recorder, "backup")

    assert [
        (decision.standing, decision.superseded_by, decision.disagrees_with)
        for decision in ledger_of(returning).decisions
    ] == [
        ("superseded", second.id, ()),
        ("current", None, ()),
    ]
    assert second.record.supersedes == (first.id,)
    assert before.items() < snapshot(recorder.folder).items()


def test_two_branches_merge_and_only_a_real_disagreement_is_shown(returning, tmp_path):
    ours, theirs = (recorder_of(returning, decisions_dir=str(tmp_path / branch)) for branch in ("ours", "theirs"))
    earlier, later = decide(ours, "backup", "accept"), decide(theirs, "backup", "reject")
    decide(ours, "family"), decide(theirs, "family")
    for recorder in (ours, theirs):
        shutil.copytree(recorder.folder, returning.workbench / "decisions", dirs_exist_ok=True)

    assert [(decision.standing, decision.disagrees_with) for decision in ledger_of(returning).decisions] == [
        ("superseded", (later.id,)),
        ("current", (earlier.id,)),
        ("superseded", ()),
        ("current", ()),
    ]
    assert returning.run("decisions").stdout.count("Records disagree") == 1
    settling = recorder_of(returning)
    assert settling.findings.proposal(later.id).kind == "backup"
    decide(settling, "backup", "accept"), decide(settling, "family", "accept")
    assert not any(decision.disagrees_with for decision in ledger_of(returning).decisions)


def test_editing_the_keeper_by_hand_turns_the_move_around(returning):
    path = Path(decide(recorder_of(returning), "successor", "accept").path)
    path.write_text(re.sub("keeper: .*", "keeper: release-notes\nticket: 12", path.read_text()))
    [decision] = ledger_of(returning).decisions
    assert decision.replacements == {"portfolio:release-notes-v2": "portfolio:release-notes"}


def test_a_record_in_the_shape_of_the_first_release_answers_its_proposal(returning, first_audit):
    asked = by_kind(first_audit.report)["backup"]
    hashes = "".join(f'  "{skill}": {digest}\n' for skill, digest in asked["hashes"].items())
    head = f"id: d-0001\ndate: 2026-12-25\nowner: me\nproposal: {asked['id']}\ndecision: merge-evaluate\n"
    (returning.workbench / "decisions").mkdir()
    (returning.workbench / "decisions" / "d-0001.md").write_text(f"---\n{head}source_hashes:\n{hashes}---\n\nKeep one.")
    recorder = recorder_of(returning)
    status = recorder.findings.ledger.status(proposal_of(recorder, "backup"))
    assert (status.answer, status.decision.standing) == ("accept", "current")


def read(folder, data):
    (folder / "decisions").mkdir(exist_ok=True)
    (folder / "decisions" / "README.md").write_text("# Our decisions\n")
    (folder / "decisions" / "one.md").write_bytes(data)
    return read_records(folder, Settings())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_record_is_the_same_however_it_is_saved(tmp_path, encoding):
    records = read(tmp_path, f"\n{RECORD}".replace("\n", "\r\n").encode(encoding))
    [(record, _)] = records.filed
    assert (record.owner, record.decision, record.rationale) == ("no", "reject", "Both are wanted. Voilà.")
    assert records.broken == []


@pytest.mark.parametrize(("typed", "owner"), [("@kim, @docs/team", "@kim, @docs/team"), ("[kim, lee]", "kim, lee")])
def test_owners_are_read_as_a_team_writes_them(tmp_path, typed, owner):
    [(record, _)] = read(tmp_path, RECORD.replace("owner: no", f"owner: {typed}").encode()).filed
    assert record.owner == owner


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("decision: reject", "<<<<<<< HEAD\ndecision: reject\n=======\ndecision: accept\n>>>>>>> b", 6, "conflict"),
        ("Both are", "<<<<<<< HEAD\nBoth are", 12, "conflict"),
        ("decision: reject", "decision: maybe", 6, "accept, reject or defer"),
        ("decision: reject", "decision: reject\ndecision: accept", 7, "twice"),
        ("decision: reject", "decision: accept\nkeeper: team:c", 7, "`keeper`"),
        ("decision: reject\n", "", 1, "`decision` is missing"),
        ("owner: no", "owner: a: b", 4, "in quotes"),
        ('  "team:b"', '\t"team:b"', 9, "not tabs"),
        ("owner: no", "owner: 'open", 4, "YAML"),
        ("owner: no", "owner: " + "[" * 200 + "]" * 200, 4, "yaml_depth"),
        ("owner: no", "owner: \x01", 4, "control"),
        ("2026-12-25", "2026-13-01", 3, "a date"),
        ("2" * 64, "22", 9, "its hash"),
        ("---\n\n", "", 1, "never closed"),
        ("---\nid", "id", 1, "does not begin"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_record_is_named_with_its_line(tmp_path, old, new, line, said):
    records = read(tmp_path, RECORD.replace(old, new).encode())
    [problem] = records.broken
    assert (Path(problem.path).name, problem.line, said in problem.message) == ("one.md", line, True)
    assert (records.filed, list(records.held)) == ([], ["p-0123456789"])


def test_a_broken_record_is_never_treated_as_absent(returning, first_audit):
    path = Path(decide(recorder_of(returning), "backup").path)
    path.write_text(path.read_text().replace("decision: reject", "decision: nope"))
    report = returning.json("audit", first_audit.root, code=1)

    assert [(problem["path"], problem["line"]) for problem in report["problems"] if problem["blocking"]] == [
        (str(path), 7)
    ]
    assert by_kind(report)["backup"]["decision_standing"] == "broken"
    assert f"{path}, line 7" in returning.run("decisions", code=1).stdout
    assert f"{path}, line 7" in returning.run("report", "--html", "page.html", "--no-check").stdout
    with pytest.raises(SkillfolioError, match="line 7"):
        recorder_of(returning)
