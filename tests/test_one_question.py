"""A cluster of skills is one question, and the open proposals of a run never contradict each other."""

import shutil
from collections import Counter

import pytest
from migrating import EXTRA, accept_all, invoices
from portfolios import fork
from support import snapshot

NAMES = ("code-review", "commit-messages", "csv-cleanup", "sql-query-tuning")
MORE = "\n## Afterwards\n\nTell the team in its channel what was changed, and link the ticket.\n"


def version(name, number):
    return f"name: {name}\n", f"name: {name}\nversion: {number}.0.0\n"


def asked(owner, *roots):
    return [proposal for proposal in owner.json("audit", *roots)["proposals"] if proposal["gain"]]


def decide(owner, proposal, answer, *more):
    return owner.json("decide", proposal["id"], "--decision", answer, "--rationale", "Because.", *more)


def carry_out(owner, decision, *, blocked=False):
    plan = owner.json("migrate", "plan", decision["id"], code=int(blocked))
    owner.run("migrate", "apply", plan["id"], "--yes", *accept_all(plan))
    return plan


def assert_consistent(proposals):
    going = Counter(move["skill"] for proposal in proposals for move in proposal["replacements"])
    named = Counter(skill for proposal in proposals for skill in proposal["skills"])
    assert going
    assert [skill for skill in going if going[skill] > 1 or named[skill] > 1] == []


@pytest.fixture
def root(owner):
    return owner.cwd / "skills"


def test_a_keeper_is_retired_only_after_its_pack_is_settled(owner, root):
    for pack in ("team", "team-old"):
        for name in NAMES:
            fork(name, root / pack / name)
    fork("csv-cleanup", root / "csv-cleanup-v2", ("name: csv-cleanup", "name: csv-cleanup-v2"), append=MORE)
    for name in ("release-notes", "release-notes-v2", "changelog-writer", "tdd-workflow", "test-driven-development"):
        fork(name, root / name)
    proposals = asked(owner, root)
    assert_consistent(proposals)
    [pack] = [proposal for proposal in proposals if "skills:team/csv-cleanup" in proposal["skills"]]

    assert decide(owner, pack, "reject")["raised"]
    assert_consistent(owner.json("show")["proposals"])
    assert decide(owner, pack, "accept")["raised"] == []
    carry_out(owner, {"id": pack["id"]})
    assert ["skills:csv-cleanup-v2", "skills:team/csv-cleanup"] in [later["skills"] for later in asked(owner, root)]


@pytest.mark.parametrize("keep_stale", [False, True])
def test_a_stale_pack_under_another_agent_is_one_question_and_one_sync(owner, keep_stale):
    claude, codex = owner.home / ".claude/skills", owner.home / ".codex/skills"
    for name in NAMES:
        fork(name, claude / name, version(name, 2), append=MORE)
        fork(name, codex / name, version(name, 1))
    [proposal] = asked(owner)
    assert (proposal["kind"], proposal["keeper"], len(proposal["skills"])) == ("mirror-drift", None, 8)
    assert proposal["keeper_pack"].startswith("claude")
    assert proposal["id"] in owner.run("review").stdout

    decision = decide(owner, proposal, "accept", *["--keep", codex] * keep_stale)
    assert carry_out(owner, decision, blocked=keep_stale)["kind"] == "sync"
    ends = {
        (agent / name / "SKILL.md").read_text("utf-8").endswith(MORE) for agent in (claude, codex) for name in NAMES
    }
    assert ends == {not keep_stale}
    assert asked(owner) == []


def test_a_mirror_that_is_newer_in_the_stale_pack_has_its_own_question(owner):
    claude, codex = owner.home / ".claude/skills", owner.home / ".codex/skills"
    for name in NAMES:
        fork(name, claude / name, version(name, 2), append=MORE)
        fork(name, codex / name, version(name, 1))
    invoices(claude / "invoice-export", fields="version: 1.0.0\n")
    invoices(codex / "invoice-export", fields="version: 2.0.0\n", extra=EXTRA)
    pack, single = asked(owner)
    assert len(pack["skills"]) == 8
    assert single["keeper"].startswith("codex")


def test_drifted_folders_with_no_newer_one_ask_for_a_folder(owner):
    for agent, text in ((".claude", "One.\n"), (".codex", "Two.\n")):
        for name in NAMES:
            fork(name, owner.home / agent / "skills" / name, files={"references/more.md": text})
    [proposal] = asked(owner)
    assert proposal["keeper_pack"] is None
    refusal = owner.run("migrate", "plan", decide(owner, proposal, "accept")["id"], code=2).stderr
    assert "names no keeper" in refusal
    assert NAMES[0] not in refusal


@pytest.mark.parametrize("pattern", ["old-{}", "{}-copy"])
def test_renamed_copies_in_one_folder_are_one_question(owner, root, pattern):
    for name in NAMES:
        fork(name, root / name, append=MORE)
    wanted = snapshot(root)
    for name in NAMES:
        fork(name, root / pattern.format(name), (f"name: {name}", f"name: {pattern.format(name)}"))
    [proposal] = asked(owner, root)
    arguments = ("--decision", "accept", "--rationale", "Because.", "--keep", pattern.format(NAMES[0]))
    assert "nothing to choose" in owner.run("decide", proposal["id"], *arguments, code=2).stderr
    carry_out(owner, decide(owner, proposal, "accept"))
    assert snapshot(root) == wanted


def test_sets_of_identical_copies_in_one_folder_are_one_question(owner, root):
    for number, name in enumerate(NAMES):
        shutil.copytree(fork(name, root / name), root / f"download-{number}")
    shutil.copytree(root / NAMES[0], root / "another")
    [proposal] = asked(owner, root)
    assert proposal["id"] in owner.run("review").stdout
    carry_out(owner, decide(owner, proposal, "accept"))
    assert sorted(folder.name for folder in root.iterdir()) == list(NAMES)
