"""The example portfolio shows every relation and every kind of action, and its owner can follow the output."""

import json
import re
import shlex

import pytest
from portfolios import Audit
from scoring import read_labels
from support import EXAMPLE, PROJECT, Owner

from skillfolio.contracts.relations import Dimension, Relation

LABELS = read_labels(PROJECT / "evals/portfolio-pairs.jsonl")


@pytest.fixture(scope="module")
def reviewer(tmp_path_factory):
    return Owner(tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="module")
def audit(reviewer):
    return Audit(reviewer.json("audit", EXAMPLE, "--mode", "manual"))


def test_each_labelled_pair_gets_its_relation(audit):
    found = {label[:2]: audit.relation(*(key.partition("/")[2] for key in label[:2])) for label in LABELS}
    assert found == {label[:2]: label.relations[0] for label in LABELS}
    assert set(found.values()) == {*Relation} - {Relation.UNDETERMINED}


def test_the_proposals_are_those_that_its_owner_would_make(audit):
    found = {
        (proposal["action"], proposal["kind"], *(skill.partition(":")[2] for skill in proposal["skills"]))
        for proposal in audit.report["proposals"]
    }
    assert found == {
        ("merge-evaluate", "backup", "commit-messages", "commit-messages.backup-20260101"),
        ("merge-evaluate", "successor", "release-notes", "release-notes-v2"),
        ("merge-evaluate", "redirect", "changelog-writer", "release-notes-v2"),
        ("merge-evaluate", "copies", "incident-postmortem", "outage-review"),
        ("merge-evaluate", "translation", "sql-query-tuning", "sql-query-tuning-zh"),
        ("merge-evaluate", "overlap", "tdd-workflow", "test-driven-development"),
        ("orchestrator-worker", "family", "deploy-ecs", "deploy-kubernetes", "deploy-nomad"),
        ("group", "journey", "execute-implementation-plan", "write-implementation-plan"),
        ("defer", "possible-overlap", "code-review", "security-code-review"),
    }
    gains = [proposal["gain"] for proposal in audit.report["proposals"]]
    assert gains == sorted(gains, reverse=True)
    assert {proposal["kind"] for proposal in audit.report["proposals"] if not proposal["gain"]} == {"family", "journey"}
    assert {(proposal["verification"], proposal["decision"]) for proposal in audit.report["proposals"]} == {
        ("accepted", None)
    }


@pytest.mark.parametrize(
    ("goes", "keeper", "because"),
    [
        ("commit-messages.backup-20260101", "commit-messages", "not a backup"),
        ("release-notes", "release-notes-v2", "version is 2.0.0, against 1.2.0"),
        ("changelog-writer", "release-notes-v2", "redirects"),
        ("sql-query-tuning-zh", "sql-query-tuning", "language"),
    ],
)
def test_a_keeper_comes_with_its_reason_and_the_saving(audit, goes, keeper, because):
    proposal = audit.proposal(goes)
    assert proposal["keeper"] == audit.id(keeper)
    assert because in proposal["keeper_because"]
    assert [(replacement["skill"], replacement["by"]) for replacement in proposal["replacements"]] == [
        (audit.id(goes), audit.id(keeper))
    ]
    assert proposal["tokens_saved"] > 10


def test_a_family_names_its_shared_part_and_its_subjects(audit):
    proposal = audit.proposal("deploy-nomad")
    assert "ecs, kubernetes and nomad" in proposal["reason"]
    assert "“Before you start”" in proposal["advice"]


def test_every_packet_quotes_real_lines_on_several_dimensions(audit):
    paths = {skill["id"]: EXAMPLE / skill["id"].partition(":")[2] for skill in audit.report["skills"]}
    pairs = [pair for packet in audit.report["packets"] for pair in packet["pairs"]]
    assert len(pairs) >= 7
    for pair in pairs:
        assert list(pair["dimensions"]) == [*Dimension]
        for side in "ab":
            lines = (paths[pair[side]] / "SKILL.md").read_text("utf-8").split("\n")
            cited = [aspect[side] for aspect in pair["dimensions"].values() if aspect[side]]
            assert len(cited) > 1
            assert all(entry["quote"] in lines[entry["line"] - 1] for entry in cited)


def test_maturity_says_what_is_not_known(audit):
    maturity = next(skill["maturity"] for skill in audit.report["skills"] if skill["name"] == "release-notes-v2")
    assert "a version" in maturity["signals"]
    assert "how often it is used" in maturity["unavailable"]


def test_show_lists_the_open_proposals_and_explains_one(audit, reviewer):
    proposal = audit.proposal("release-notes")
    assert len(reviewer.run("show").stdout.splitlines()) == 7
    screen = " ".join(reviewer.run("show", proposal["id"][:7]).stdout.split())
    assert all(words in screen for words in ("Would be removed", "is newer", "triggers", "Review the advice"))
    assert reviewer.json("show", "p-nothing", code=2)["error"]["code"] == "usage"


def test_the_first_screen_is_short_and_its_next_command_works(owner, tmp_path):
    workbench = tmp_path / "a bench"
    lines = owner.run("audit", EXAMPLE, "--workbench", workbench).stdout.splitlines()
    assert lines[0].startswith("26 skills in portfolio")
    assert len(lines) <= 42
    command = next(shlex.split(line) for line in lines if line.lstrip().startswith("skillfolio show p-"))
    assert json.loads(owner.run(*command[1:], "--json").stdout)["proposal"]["id"] == command[2]
    [quiet] = owner.run("audit", EXAMPLE, "--workbench", workbench).stdout.splitlines()
    assert quiet.startswith("No changes in 26 skills; 7 proposals still open")


def test_compare_puts_two_skills_in_the_order_given(audit, reviewer):
    found = reviewer.json("compare", "release-notes-v2", EXAMPLE / "release-notes/SKILL.md")
    assert (found["relation"], found["newer"]) == ("variant", str(EXAMPLE / "release-notes-v2"))
    assert (found["a"], found["b"]) == (str(EXAMPLE / "release-notes-v2"), str(EXAMPLE / "release-notes"))
    assert found["only_a"]["lines"] > found["only_b"]["lines"]
    lines = (EXAMPLE / "release-notes-v2/SKILL.md").read_text("utf-8").split("\n")
    assert all(
        dimension["a"]["quote"] in lines[dimension["a"]["line"] - 1]
        for dimension in found["dimensions"].values()
        if dimension["a"]
    )


def test_compare_tells_siblings_from_copies_without_their_family(owner):
    screen = owner.run("compare", EXAMPLE / "deploy-nomad", EXAMPLE / "deploy-ecs").stdout
    assert screen.startswith("sibling: ")
    assert re.search(r" deploy-nomad +deploy-ecs\b", screen)


@pytest.mark.parametrize(
    ("other", "message"), [("nowhere", "does not exist"), (EXAMPLE, "holds no SKILL.md"), ("link", "one skill")]
)
def test_compare_refuses_what_is_not_a_second_skill(owner, other, message):
    (owner.cwd / "link").symlink_to(EXAMPLE / "csv-cleanup")
    assert message in owner.run("compare", EXAMPLE / "csv-cleanup", other, code=2).stderr


def test_a_bad_flag_is_an_error_in_json_too(owner):
    assert "--pair-budget" in owner.json("audit", EXAMPLE, "--pair-budget", "-1", code=2)["error"]["message"]
