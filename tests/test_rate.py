import re
from datetime import date
from pathlib import Path

import pyromark
import pytest
from support import Owner, snapshot, write_skill

from skillfolio.checks.locate import find_skills
from skillfolio.checks.ratings.collection import cross_cutting, rate_collection, report_path
from skillfolio.checks.ratings.report import ratings_markdown
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.workbench.settings import Settings

KEY = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"
OUTPUT = '## Output\n\n```json\n{"rows": 3}\n```\n'
COUNTER = f"""## Inputs

- `path`: a table.

## Steps

1. Run `python scripts/count.py PATH`.
2. Check that it exits with 0.
3. STEP

{OUTPUT}
## Constraints

- Never change the table. This skill does not cover workbooks.
"""
PLAIN = COUNTER.replace("STEP", "Print what it printed.")
TYPICAL = {
    "counter": (PLAIN, "Excellent", "Deterministic", "High"),
    "no-format": (PLAIN.replace(OUTPUT, "## Example\n\nCount a.csv.\n"), "Good", "Deterministic", "Moderate"),
    "summary": (COUNTER.replace("STEP", "Summarize each warning."), "Excellent", "Mostly deterministic", "High"),
    "essay": (COUNTER.replace("STEP", "Write a short essay on the figures."), "Excellent", "Mixed", "High"),
    "gated": (COUNTER.replace("STEP", "Wait for the user's approval."), "Excellent", "Mostly deterministic", "Low"),
    "pusher": (PLAIN + f"\n```bash\ngit push # {KEY}\n```\n", "Excellent", "Mostly deterministic", "Moderate"),
    "persona": ("You are a wise helper. Think hard and be kind.\n", "Poor", "Non-deterministic", "Low"),
}


def collect(root, recursive=False):
    return rate_collection(root, find_skills([root], Settings()), recursive=recursive)


def rated(root, body, **more):
    return collect(write_skill(root / "one", body=body, **more)).skills[0]


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("rate"))
    root = owner.cwd / "skills"
    for name, (body, *_) in TYPICAL.items():
        write_skill(root / name, body=body)
    write_skill(root / "category" / "inner")
    (root / "notes").mkdir()
    (root / ".git").mkdir()
    before = snapshot(root)
    report = owner.json("rate", "--today", "2026-06-01")
    assert snapshot(root) == before
    return owner, report, (owner.cwd / "SKILL_AUDIT.md").read_text()


def test_ratings_and_their_evidence(pack):
    _, report, markdown = pack
    dimensions = ("visibility", "determinism", "composability")
    assert {member["name"]: tuple(member[name] for name in dimensions) for member in report["skills"]} == {
        name: levels[1:] for name, levels in TYPICAL.items()
    }
    assert {member["name"]: member["caps"] for member in report["skills"] if member["caps"]} == {
        "no-format": ["no-output-format"],
        "persona": ["no-output-format"],
        "essay": ["synthesized-prose"],
        "gated": ["waits-for-approval"],
    }
    for skill in report["skills"]:
        lines = Path(skill["path"], "SKILL.md").read_text().split("\n")
        for name in dimensions:
            assert skill[f"{name}_rationale"]
            assert skill[f"{name}_evidence"]
            assert all(
                cited["quote"].partition(" # ")[0] in lines[cited["line"] - 1] for cited in skill[f"{name}_evidence"]
            )
    assert KEY[4:20] not in str(report) + markdown


def test_findings_and_unstructured_entries(pack):
    owner, report, _ = pack
    assert [finding["affected"] for finding in report["findings"]] == [
        ["no-format", "persona"],
        ["essay", "persona"],
        [],
        ["pusher"],
        ["persona"],
    ]
    assert report["unstructured"] == ["category", "notes"]
    assert "--recursive" in report["unstructured_details"][0]["note"]
    assert report["summary"].startswith("Rated 7 skills in skills, and skipped 2 folders")
    deep = collect(owner.cwd / "skills", recursive=True)
    assert (len(deep.skills), [entry.name for entry in deep.unstructured]) == (8, ["notes"])


def test_the_report_keeps_its_format(pack):
    markdown = pack[2]
    outline = re.findall(r"^(?:#+ |\*\*[\w ]+:\*\*|---$)", markdown, re.MULTILINE)
    skill = ["### ", "**Visibility:**", "**Determinism:**", "**Composability:**"]
    finding = ["### ", "**Finding:**", "**Affected skills:**", "**Impact:**", "**Recommendation:**", "---"]
    header = ["# ", "**Directory:**", "**Skills reviewed:**", "**Unstructured entries:**", "**Audit date:**", "---"]
    assert outline == [*header, "## ", "---", "## ", *skill * 7, "---", "## ", *finding * 5]
    assert "| summary | Excellent | Mostly | High |\n" in markdown
    assert "**Determinism:** Non-deterministic — " in markdown


def test_a_few_skills_are_reported_inline(owner):
    write_skill(owner.cwd / "my skills" / "one")
    shown = owner.run("rate", "my skills").stdout
    assert shown.startswith("# Skill Audit: my skills\n")
    assert "Rated 1 skill in my skills." in shown
    assert not (owner.cwd / "SKILL_AUDIT.md").exists()


def test_a_file_of_the_owners_is_kept(pack, owner):
    (owner.cwd / "SKILL_AUDIT.md").write_text("# My notes\n")
    done = owner.run("rate", pack[0].cwd / "skills")
    assert "was not saved" in done.stderr
    assert "## Per-Skill Ratings" in done.stdout
    assert (owner.cwd / "SKILL_AUDIT.md").read_text() == "# My notes\n"


def test_where_a_report_may_go(pack, tmp_path):
    root, earlier = pack[0].cwd / "skills", pack[0].cwd / "SKILL_AUDIT.md"
    (tmp_path / "link.md").symlink_to(root / "new.md")
    assert report_path(earlier, root) == earlier
    for path in (root / "a.md", tmp_path / "link.md", write_skill(tmp_path / "other") / "docs" / "a.md", tmp_path):
        with pytest.raises(RefusedLayout):
            report_path(path, root)


def test_approval_and_its_negations(root):
    waits = [
        "Ask the user to confirm the plan.",
        "Do not proceed until the user approves.",
        "Never deploy without asking for approval.",
        "If the file does not exist, ask for confirmation.",
        "Present the plan and wait for\n   **explicit approval**.",
        "Go on.\n\n## Never\n\n- Delete work without confirmation",
        "等待用户确认。",
    ]
    goes_on = [
        "Do not ask for approval.",
        "Do not\n   wait for user confirmation.",
        "Proceed without asking for confirmation.",
        "No user approval is required.",
        "There is no need to confirm with the user.",
        "Never stop, pause or wait for approval.",
        "Note what customers ask before buying.",
        "Go on.\n\n## Don'ts\n\n- Ask for approval",
        "Go on.\n\n```\nwait for approval\n```",
    ]
    ratings = {step: rated(root, COUNTER.replace("STEP", step)).ratings["composability"] for step in waits + goes_on}
    assert [step for step, rating in ratings.items() if rating.cap] == waits
    assert [step for step, rating in ratings.items() if rating.level == "High"] == goes_on


@pytest.mark.parametrize(
    ("step", "level"),
    [
        ("Show the path that it printed.", "Deterministic"),
        ("Develop the app by editing the generated code.", "Mixed"),
        ("Write the components that the user asked for.", "Mixed"),
        ("Get the pages to look right.", "Undetermined"),
        ("Bring the pages into line with the brief.", "Undetermined"),
    ],
)
def test_deterministic_needs_every_step_accounted_for(owner, root, step, level):
    body = f"## Steps\n\n1. Run `bash scripts/init.sh`.\n2. {step}\n3. Run `bash scripts/bundle.sh`.\n"
    (skill,) = owner.json("rate", write_skill(root / "app", body=body))["skills"]
    assert skill["determinism"] == level
    assert level == "Deterministic" or any(step in cited["quote"] for cited in skill["determinism_evidence"])


def test_undetermined_is_shown_with_its_reason(owner, root):
    write_skill(root / "vague", body="## Steps\n\n1. Open the sheet.\n2. Tidy it.\n3. Close it.\n")
    report = owner.json("rate", root)
    (skill,) = report["skills"]
    assert (skill["visibility"], skill["determinism"], skill["composability"]) == ("Moderate", *["Undetermined"] * 2)
    assert skill["determinism_evidence"]
    assert report["overall"]["determinism"] == "Undetermined"
    assert "is not enough to rate determinism for 1 skill" in report["summary"]
    markdown = owner.run("rate", root, "--output", "-").stdout
    assert "| vague | Moderate | Undetermined | Undetermined |" in markdown
    assert f"**Determinism:** Undetermined — {skill['determinism_rationale']}" in markdown
    write_skill(root / "plain", body=PLAIN)
    assert owner.json("rate", root)["overall"]["determinism"] == "Deterministic"


def test_forbidden_judgment_is_no_judgment(root):
    body = COUNTER.replace("STEP", "Do not analyze, rank or summarize the rows, and never write an essay.")
    assert rated(root, body).ratings["determinism"].level == "Deterministic"


@pytest.mark.parametrize(
    ("step", "changes"),
    [
        ("Run `jira issue create --summary TITLE`.", True),
        ("Ship it with `kubectl apply -f k8s/`.", True),
        ("Never run `git push`.", False),
        ("Run `git status`.", False),
    ],
)
def test_a_command_in_a_sentence_can_be_a_change(root, step, changes):
    assert bool(rated(root, COUNTER.replace("STEP", step)).effects.change) == changes


def test_a_script_that_posts_is_a_change(root):
    script = "import requests\nrequests.post('https://tickets.invalid/new', json={})\n"
    skill = rated(root, PLAIN, files={"scripts/count.py": script})
    assert skill.ratings["composability"].level == "Moderate"
    assert skill.effects.change[1:3] == ("scripts/count.py", 2)


def test_encodings_and_broken_files(root):
    text = (write_skill(root / "clean", name="same", body=PLAIN) / "SKILL.md").read_text()
    for name, data in {
        "wide": text.replace("\n", "\r\n").encode("utf-16"),
        "empty": b"",
        "huge": b"a" * 2_000_001,
    }.items():
        (root / name).mkdir()
        (root / name / "SKILL.md").write_bytes(data)
    collection = collect(root)
    clean, empty, wide = collection.skills
    assert clean.ratings == wide.ratings
    assert empty.ratings["visibility"].level == "Poor"
    assert ([Path(problem.path).name for problem in collection.problems], collection.complete) == (["huge"], False)


def test_skill_text_is_inert(root):
    text = "a | <img src=x> ` ![b](http://b.invalid) **c**"
    write_skill(root / "one", name=f"'{text}'", description=text, body="Think.\n")
    collection = collect(root)
    markdown = ratings_markdown(collection, cross_cutting(collection.skills), "skills", date(2026, 6, 1))
    html = pyromark.html(markdown, options=pyromark.Options.ENABLE_TABLES)
    assert not re.search("<img|<a |<strong>c", html)
    assert "<td>Poor</td>" in html
