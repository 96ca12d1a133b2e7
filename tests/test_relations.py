"""What owners really have: forks, templates, namesakes, stubs. One audit holds all the cases."""

import os
import subprocess
from random import Random
from string import ascii_lowercase

import pytest
from portfolios import Audit, fork
from support import EXAMPLE, Owner, write_skill

EXTRA = "\n## Semicolons\n\nEuropean exports separate columns with semicolons, so sniff the delimiter before parsing.\n"
FOOTER = """
## Limitations

- Use this skill only when the task clearly matches the scope described above, and stop otherwise.
- Do not treat the output as a substitute for validation, testing or review in your own environment.
- Ask for clarification if required inputs, permissions or success criteria are missing from the request.
"""
FORM = """# Manage {0} queues

## Connect

Read the {0} address from the environment and open one connection for the whole task.

## Inspect

1. List every queue with its depth and the age of its oldest message.
2. Report any queue that has grown for three readings in a row.
3. Never purge a {0} queue without asking its owner first.

## Finish

Close the connection and give the requester a table of what you found.
"""
HAND_OFF = "\nWhen the report is approved, hand off to `ticket-filer`.\n"
TICKETS = "1. Make one Jira issue for each item in the list.\n2. Give each an assignee and a label.\n"
STUBS = {
    "pm": ("Alias for postmortem.", "Run /postmortem."),
    "outage": ("Write an outage report.", "See [postmortem](../postmortem/SKILL.md)."),
    "old-incident": ("Old reports.", "This skill was merged into postmortem and is no longer maintained."),
    "retro": ("Renamed.", "This is now called `postmortem`. Please load that one."),
    "legacy": (f"Deprecated. {'It once did many things. ' * 9}Requests go to postmortem.", "Old advice. " * 99),
    "rca": ("DEPRECATED: use postmortem instead.", TICKETS.replace("Jira issue", "finding") * 9),
}
COMMAND = """# acme deploy {0}

{1}

```sh
acme deploy {0} --service NAME --env ENV
```

- `--service` is the service to act on, as the catalogue names it.
- `--env` is staging or production; production asks for a second approval.
- `--dry-run` prints what would happen and changes nothing.

Log in first, and report the new state of the service to the requester when the command ends.
"""
STEPS = "# {}\n\nPostgreSQL 16.\n\n## {}\n\n"
STEPS += "1. {} `pg_dump --format=custom`.\n2. {} `sha256sum dump.bin`.\n\n## {}\n\n- {}\n- {}\n"
LANGUAGES = {
    "nightly-dump": (
        *("Back up the database.", "Nightly dump", "Steps", "Save the data with", "Check the file with", "Rules"),
        *("Keep the copies for a month.", "Never store them on the same disk."),
    ),
    "copia-nocturna": (
        *("Respalda la base.", "Copia nocturna", "Pasos", "Guarda los datos con", "Revisa el archivo con", "Reglas"),
        *("Conserva las copias por un mes.", "Nunca las dejes en el disco del servidor."),
    ),
}
BROKERS = ("rabbitmq", "kafka", "pulsar", "sqs", "nats")
JOBS = {
    "tide-tables": ("Predict tides for a harbour.", "Look up the harmonic constants and sum them for each hour."),
    "sourdough": ("Plan a sourdough bake.", "Feed the starter, mix by baker's percentages and proof overnight."),
    "chess-openings": ("Build an opening repertoire.", "Pick a reply to each first move and drill the main lines."),
    "knot-guide": ("Choose a climbing knot.", "Match the knot to the load and dress it before weighting the rope."),
}


def git(folder, *arguments):
    identity = ["-c", "user.name=owner", "-c", "user.email=owner@example.com", "-c", "commit.gpgsign=false"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=environment, check=True, capture_output=True)


def add_copies(root):
    fork("csv-cleanup", root / "csv-cleanup", append=EXTRA, files={"scripts/sniff.py": "print()\n"})
    fork("csv-cleanup", root / "a-csv-cleanup")
    fork("dependency-upgrade", root / "dependency-upgrade")
    fork("dependency-upgrade", root / "bump-libraries", ("name: dependency-upgrade", "name: bump-libraries"))
    fork("commit-messages", root / "commit-messages")
    fork("commit-messages", root / "commit-messages-windows", ("\n", "\r\n"))
    for number in range(30):
        fork("tracker-query", root / f"tracker-{number:02}")
    fork("code-review", root / "review-old")
    fork("code-review", root / "review-live")
    git(root, "init")
    git(root, "add", "review-live")
    git(root, "commit", "-m", "Add")
    entry = root / "review-live/SKILL.md"
    entry.write_text(entry.read_text("utf-8").replace(" the ", " this ", 9), "utf-8")


def add_links(root):
    fork("incident-postmortem", root / "postmortem", ("name: incident-postmortem", "name: postmortem"), append=HAND_OFF)
    write_skill(root / "ticket-filer", description="File tickets.", body=TICKETS)
    for name, (description, body) in STUBS.items():
        write_skill(root / name, description=description, body=body)
    write_skill(
        root / "mover", description="Tidy a desk.", body="Drafts are moved weekly, so read the postmortem notes."
    )
    for verb, state in (("pause", "running"), ("resume", "paused")):
        description = f"{verb.title()} a {state} deployment."
        write_skill(root / f"deploy-{verb}", description=description, body=COMMAND.format(verb, description))
    for name, (description, *steps) in LANGUAGES.items():
        write_skill(root / name, description=description, body=STEPS.format(*steps))
    sections = (EXAMPLE / "test-driven-development/SKILL.md").read_text("utf-8").split("\n## ")
    fork("test-driven-development", root / "test-driven-development")
    write_skill(
        root / "failing-example", description="Write one failing example.", body="## ".join(["", *sections[1:3]])
    )


def add_lookalikes(root):
    for broker in BROKERS:
        description = f"Inspect and manage {broker} queues. Use when a {broker} consumer falls behind."
        write_skill(root / f"{broker}-queues", description=description, body=FORM.format(broker))
    for name, (description, step) in JOBS.items():
        write_skill(root / name, description=description, body=f"# {name}\n\n{step}\n{FOOTER}")
    fork("cold-outreach-email", root / "helper-a", ("name: cold-outreach-email", "name: helper"))
    fork("accessibility-audit", root / "helper-b", ("name: accessibility-audit", "name: helper"))
    for folder in ("empty-a", "empty-b"):
        write_skill(root / folder, "notes", "Take notes of a meeting.", f"To do, {folder}.")
    phrases = 'Use when the user says "quarterly numbers" or "board pack".'
    ledger = "1. Export the trial balance from the ledger.\n2. Reconcile accruals, then lock the accounting period.\n"
    slides = "1. Draft a storyline with one message a slide.\n2. Render charts and export the deck for directors.\n"
    write_skill(root / "close-books", description=f"Close the accounts. {phrases}", body=ledger)
    write_skill(root / "investor-deck", description=f"Design investor slides. {phrases}", body=slides)


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("relations")
    root = folder / "skills"
    add_copies(root)
    add_lookalikes(root)
    add_links(root)
    return Audit(Owner(folder).json("audit", root))


def test_a_copy_with_more_is_newer_and_is_kept_whatever_its_place(audit):
    pair, proposal = audit.pair("csv-cleanup", "a-csv-cleanup"), audit.proposal("a-csv-cleanup")
    assert (pair["relation"], pair["newer"]) == ("variant", audit.id("csv-cleanup"))
    assert proposal["keeper"] == audit.id("csv-cleanup")
    assert proposal["replacements"][0]["would_lose"] == {
        "sections": [],
        "files": [],
        "triggers": [],
        "lines": 0,
        "at_lines": [],
        "fields": [],
    }


def test_a_renamed_fork_is_a_variant_and_nothing_says_which_is_newer(audit):
    pair = audit.pair("dependency-upgrade", "bump-libraries")
    assert (pair["relation"], pair["newer"]) == ("variant", None)
    assert pair["reason"] == "Their instructions are the same; their name differs."
    assert audit.proposal("bump-libraries")["keeper"] is None


def test_line_endings_alone_are_said_to_be_just_that(audit):
    pair = audit.pair("commit-messages", "commit-messages-windows")
    assert (pair["relation"], pair["newer"], pair["reason"]) == ("variant", None, "They differ only in line endings.")


def test_git_history_shows_which_is_newer(audit):
    assert audit.pair("review-old", "review-live")["newer"] == audit.id("review-live")
    assert "git history" in audit.proposal("review-old")["keeper_because"]


def test_many_copies_are_one_group_and_one_proposal(audit):
    assert audit.relation("tracker-07", "tracker-29") == "identical"
    assert len(audit.proposal("tracker-07")["skills"]) == 30
    assert [pair for pair in audit.report["pairs"] if pair["relation"] == "identical"] == []


def test_fillings_of_a_template_are_one_family_and_no_duplicates(audit):
    names = [f"{broker}-queues" for broker in BROKERS]
    assert {audit.relation(a, b) for a in names for b in names if a < b} == {"sibling"}
    assert audit.proposal(*names)["action"] == "orchestrator-worker"


def test_a_common_footer_makes_no_duplicates(audit):
    assert {audit.relation(a, b) for a in JOBS for b in JOBS if a < b} == {"distinct"}


def test_unrelated_skills_of_one_name_are_a_name_collision(audit):
    proposal = audit.proposal("helper-a", "helper-b")
    assert audit.relation("helper-a", "helper-b") == "distinct"
    assert (proposal["action"], proposal["kind"]) == ("keep-separate", "name-collision")


def test_a_name_and_a_description_alone_make_no_duplicate(audit):
    assert audit.relation("empty-a", "empty-b") == "undetermined"
    assert audit.proposal("empty-a")["action"] == "defer"


def test_skills_that_compete_get_their_shared_phrases_and_what_sets_them_apart(audit):
    proposal = audit.proposal("close-books", "investor-deck")
    assert (proposal["action"], proposal["contested"]) == ("keep-separate", ["quarterly numbers", "board pack"])
    assert "only investor-deck speaks of" in proposal["advice"]


@pytest.mark.parametrize("stub", STUBS)
def test_a_redirect_is_known_in_any_wording(audit, stub):
    proposal = audit.proposal(stub, "postmortem")
    assert (proposal["kind"], proposal["keeper"]) == ("redirect", audit.id("postmortem"))


@pytest.mark.parametrize(
    ("a", "b", "relation"),
    [
        ("mover", "postmortem", "distinct"),
        ("postmortem", "ticket-filer", "sequential"),
        ("deploy-pause", "deploy-resume", "sibling"),
        ("nightly-dump", "copia-nocturna", "translation"),
        ("test-driven-development", "failing-example", "specialization"),
    ],
)
def test_relation(audit, a, b, relation):
    assert audit.relation(a, b) == relation


@pytest.fixture(scope="module")
def packs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packs")
    root = folder / "skills"
    for name in ("csv-cleanup", "dependency-upgrade", "accessibility-audit", "commit-messages"):
        for pack, version in (("archive", "1.9"), ("current", "1.10")):
            fork(name, root / pack / name, (f"name: {name}\n", f'name: {name}\nversion: "{version}"\n'))
    texts = [
        (EXAMPLE / name / "SKILL.md").read_text("utf-8").split("---\n", 2)[2]
        for name in ("code-review", "tracker-query")
    ]
    fork("code-review", root / "other/code-review")
    fork("tracker-query", root / "other/tracker-query")
    write_skill(root / "other/both", description="Review code and query the issue tracker.", body="\n".join(texts))
    return Audit(Owner(folder).json("audit", root))


def test_a_stale_pack_is_one_finding(packs):
    proposal = packs.proposal("archive/csv-cleanup")
    assert (proposal["kind"], proposal["keeper_pack"], len(proposal["skills"])) == ("pack", "skills:current", 8)
    assert {replacement["skill"].split("/")[0] for replacement in proposal["replacements"]} == {"skills:archive"}
    assert packs.proposals("current/commit-messages") == [proposal]


def test_a_middle_skill_does_not_chain_unlike_ones(packs):
    assert packs.relation("other/code-review", "other/tracker-query") == "distinct"
    assert packs.proposals("other/both")
    merges = [
        proposal
        for proposal in packs.proposals("other/code-review", "other/tracker-query")
        if proposal["kind"] in {"copies", "overlap"}
    ]
    assert merges == []


def test_mirrors_are_never_merged_and_their_drift_names_the_file(owner):
    for agent, reference in ((".claude", "One.\n"), (".codex", "Two.\n")):
        skills = owner.home / agent / "skills"
        fork("commit-messages", skills / "commit-messages")
        fork("csv-cleanup", skills / "csv-cleanup", files={"references/more.md": reference})
        fork("code-review", skills / "code-review", files={"run.sh": "true\n"})
    (owner.home / ".codex/skills/code-review/run.sh").chmod(0o755)
    proposals = owner.json("audit")["proposals"]
    assert [(proposal["action"], proposal["kind"]) for proposal in proposals] == [("keep-separate", "mirror-drift")] * 2
    assert [proposal["reason"].partition("differ in ")[2] for proposal in proposals] == [
        "run.sh (run bit).",
        "references/more.md (content).",
    ]


def test_two_large_sets_with_one_description_template_are_not_paired_each_with_each(owner, root):
    size, bodies = 20, (FORM, (EXAMPLE / "csv-cleanup" / "SKILL.md").read_text("utf-8").split("---\n", 2)[2] + "{0}\n")
    for body in bodies:
        for number in range(size):
            subject = "".join(Random(f"{body}{number}").choices(ascii_lowercase, k=9))
            description = f"Automates {subject} invoices, refunds and payouts. Use for billing tasks in {subject}."
            write_skill(root / f"{subject}-billing", description=description, body=body.replace("{0}", subject))

    # Each is paired with its set's representative, and with two of the other set by topic and two by job.
    assert 2 * (size - 1) <= owner.json("audit", root)["coverage"]["pairs_judged"] <= 2 * size * 5
