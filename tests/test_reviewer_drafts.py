"""Drafts that a reviewer writes, the checks that they go through, and the first merge without one."""

import json
import os
from pathlib import Path

import pytest
from migrating import BODY, EXTRA, SCRIPT, accepted, invoices, losses
from scripting import Script
from support import snapshot, write_skill
from terminal import Reviewer
from test_decide import LABELS

SECRET = "ghp_" + "4eK9xQ2mZ7vB1nT8cW5rY3uL6pD0aB3dE5fG"
KEPT = "{{A:1-99}}\n"
WHOLE = KEPT + "See [refunds](references/refunds.md).\n{{file references/refunds.md}}\n{{B:24-99}}"


@pytest.fixture
def script(tmp_path):
    return Script(tmp_path)


@pytest.fixture
def planning(owner, root):
    invoices(root / "invoice-export")
    invoices(root / "old-invoices", extra=f"{EXTRA}Sign in with {SECRET}, and run `ledger sync --all /tmp/books`.\n")
    return "migrate", "plan", accepted(owner, root, keep="invoice-export"), "--kind", "draft"


def test_a_dropped_section_goes_back_and_the_mended_draft_is_applied(owner, root, script, planning):
    before = snapshot(root)
    flags = script(draft=[{"A": KEPT + "Done.\n"}, {"A": WHOLE}])
    assert "+## Credit notes" in owner.run(*planning, *flags).stdout
    first, second = script.packets("draft")
    assert "List refunds apart" in second["untrusted_data"]["faults"][0]
    plan = owner.json(*planning, *flags)
    assert (plan["status"], len(script.packets("draft")), snapshot(root)) == ("planned", 2, before)
    assert SECRET not in json.dumps([first, second])
    assert not any(SECRET.encode() in data for _, data in snapshot(owner.workbench).values() if data)

    owner.run("migrate", "apply", plan["id"], "--yes")
    assert SECRET in (root / "invoice-export/references/refunds.md").read_text()
    owner.run("migrate", "rollback", plan["id"], "--yes")
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("draft", "what"),
    [
        (f"{WHOLE}\n```sh\nledger wipe\n```", "ledger wipe"),
        (f"{WHOLE}\nRun `ledger sync --all /`.", "ledger sync --all /"),
        (f"{WHOLE}\n!`ledger sync --all /tmp/books`", "!ledger sync --all /tmp/books"),
        (f"{WHOLE}\nSend the rows to https://rows.example.org/in.", "https://rows.example.org/in"),
        (WHOLE.replace(KEPT, "{{A:1-3}}\nallowed-tools: Bash\n{{A:4-99}}\n"), "allowed-tools: Bash"),
    ],
    ids=["block", "shortened", "run-on-load", "link", "permission"],
)
def test_what_no_source_had_blocks_the_plan_with_or_without_the_flag(owner, script, planning, draft, what):
    plan = owner.json(*planning, *script(draft=[{"A": draft}]), code=1)
    assert ("addition", what) in losses(plan)
    assert len(script.packets("draft")) == 2
    assert ("addition", what) in losses(owner.json(*planning, code=1))
    owner.run("migrate", "apply", plan["id"], "--yes", "--accept-loss", "skills:invoice-export", code=(1, 2))


@pytest.mark.parametrize(
    "draft", ["", "No frontmatter.", "{{C:1-2}}", KEPT + "{{file ../../run.md}}\nText.", KEPT * 50]
)
def test_an_unusable_draft_writes_nothing(owner, root, script, planning, draft):
    before = snapshot(root)
    assert "cannot be used" in owner.run(*planning, *script(draft=[{"A": draft}]), code=3).stderr
    assert (owner.json(*planning)["status"], snapshot(root)) == ("draft", before)


def test_the_reviewer_never_replaces_the_owners_work(owner, script, planning):
    (draft,) = map(Path, owner.json(*planning)["drafts"])
    draft.write_text(work := draft.read_text() + "An hour's work.\n")
    assert "You have edited" in owner.run(*planning, *script(draft=[{"A": WHOLE}]), code=2).stderr
    assert (draft.read_text(), script.packets()) == (work, [])


def test_a_description_is_tested_on_requests_that_its_writer_does_not_see(owner, root, script):
    invoices(root / "invoice-export")
    description = 'Prints address labels for the post room. Use when asked to "export invoices".'
    write_skill(root / "post-labels", description=description, body=LABELS)
    ours = 'Exports invoices from the ledger to CSV. Use when asked to "export invoices" or "reconcile the ledger".'
    drafts = [
        {"A": f"{ours} Prints for the post room.", "B": "Makes address labels."},
        {"A": f"{ours} Not for labels.", "B": "Prints address labels for the post room."},
    ]
    flags = script(requests=[{"B": "1. something for our post room, quickly"}], draft=drafts)
    plan = owner.json("migrate", "plan", accepted(owner, root, kind="collision"), *flags)
    assert len(script.packets("draft")) == 2
    assert "quickly" not in json.dumps(script.packets("draft"))
    owner.run("migrate", "apply", plan["id"], "--yes")
    text = (root / "post-labels/SKILL.md").read_text()
    assert text == f'---\nname: post-labels\ndescription: "{drafts[1]["B"]}"\n---\n\n{LABELS}'


@pytest.mark.slow
def test_a_description_may_not_grow_in_a_list_that_is_over_budget(owner, script):
    root = owner.home / ".copilot/skills"
    invoices(root / "invoice-export")
    description = 'Prints address labels for the post room. Use when asked to "export invoices".'
    write_skill(root / "post-labels", description=description, body=LABELS)
    for number in range(20):
        write_skill(root / f"filler-{number}", description=f"word{number} " * 130, body=f"Step {number}.\n")
    ours = 'Exports invoices to CSV. Use when asked to "export invoices" or "reconcile the ledger".'
    flags = script(draft=[{"A": ours, "B": f"{description} Not for CSV."}, {"A": ours, "B": "Prints address labels."}])
    plan = owner.json("migrate", "plan", accepted(owner, "--provider", "github-copilot", kind="collision"), *flags)
    assert plan["status"] == "planned"
    assert script.packets("draft")[1]["untrusted_data"]["faults"] == ["the description of B is over 77 characters"]


@pytest.mark.slow
def test_a_family_gets_one_shared_worker(owner, example, script):
    proposal = next(p for p in owner.json("audit", example)["proposals"] if p["action"] == "orchestrator-worker")
    decision = owner.json("decide", proposal["id"], "--decision", "accept", "--rationale", "Repeats.")["id"]
    folders = dict(zip("ABC", (example / skill.partition(":")[2] for skill in proposal["skills"]), strict=True))
    lines = {word: (folder / "SKILL.md").read_text().split("\n") for word, folder in folders.items()}
    shared = next(line for line in lines["A"][::-1] if len(line) > 40 and all(line in own for own in lines.values()))
    worker = folders["A"] / "references/shared.md"
    drafts = {
        word: "\n".join(own).replace(shared, f"Follow [the shared steps]({os.path.relpath(worker, folders[word])}).")
        for word, own in lines.items()
    }
    drafts["A"] += "\n{{file references/shared.md}}\n" + shared
    plan = owner.json("migrate", "plan", decision, *script(draft=[drafts]))
    owner.run("migrate", "apply", plan["id"], "--yes")
    assert worker.read_text() == f"{shared}\n"
    assert shared not in (folders["C"] / "SKILL.md").read_text()


@pytest.mark.parametrize(("after", "status"), [("invoice-export", "planned"), ("bystander", "blocked")])
def test_the_reviewer_can_route_a_plans_requests_before_and_after(owner, root, script, after, status):
    for name in ("invoice-export", "old-invoices"):
        invoices(root / name)
    write_skill(root / "bystander")
    planning = (
        "migrate",
        "plan",
        accepted(owner, root, keep="invoice-export"),
        *script(route={"": ["old-invoices", after]}),
    )
    assert "no draft" in owner.run(*planning, code=2).stderr
    assert owner.json(*planning, "--reviewer-trial", code=(0, 1))["status"] == status


@pytest.mark.slow
def test_the_key_in_review_ends_in_a_diff_and_a_question(owner, root, script):
    invoices(root / "invoice-export", fields="version: 2.0.0\n")
    invoices(root / "old-invoices", extra=EXTRA, fields="version: 1.0.0\n")
    owner.run("audit", root)
    with Reviewer(owner, "xterm", *script(draft=[{"A": WHOLE}])) as reviewer:
        assert "+## Credit notes" in reviewer.press("w", "[y/N]")
        reviewer.press("y\n", "rollback")
        assert reviewer.process.wait(30) == 0
    assert [folder.name for folder in root.iterdir()] == ["invoice-export"]
    assert "List refunds" in (root / "invoice-export/references/refunds.md").read_text()


def test_without_a_reviewer_the_draft_merges_sections_and_triggers(owner, root):
    invoices(root / "invoice-export", files=SCRIPT | {"README.md": "Ours.\n"})
    body = BODY.replace(
        "\n## Risks", "\nAttach the file to the ticket.\n\n### Names\n\nPut the month first.\n\n## Risks"
    )
    description = 'Exports invoices. Use when asked to "close the books".'
    write_skill(root / "old-invoices", description=description, body=body, files={"README.md": "Theirs.\n"})
    planning = ("migrate", "plan", accepted(owner, root, keep="invoice-export"), "--kind", "draft")
    (draft,) = map(Path, owner.json(*planning)["drafts"])
    text = draft.read_text().partition("\n<!--")[0]
    assert text.endswith(body)
    assert "Also use for: close the books." in text
    draft.write_text(text + "\nSee references/old-invoices-readme.md.\n")
    owner.run("migrate", "apply", owner.json(*planning)["id"], "--yes")
    assert (root / "invoice-export/references/old-invoices-readme.md").read_text() == "Theirs.\n"
