"""Every command reads a skill through one reader, and so sees the same skill."""

from collections import Counter

import pytest
from support import write_skill

from skillfolio.checks.locate import find_skills
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.skill import model, text_file
from skillfolio.skill.editing import key_blocks, with_fields, with_value
from skillfolio.skill.place import Context
from skillfolio.skill.text_file import TextFile
from skillfolio.stages.inventory.reading import PackageReader
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.store import Store

DESCRIPTION = "Exports invoices as CSV. Use when asked for an invoice export."
UNCLOSED = f"---\nname: invoices\ndescription: {DESCRIPTION}\n\n# Invoices\n\nExport them.\n"


def entry(text):
    return TextFile("SKILL.md", text.encode())


@pytest.mark.parametrize(
    ("text", "body_line"),
    [
        pytest.param("---\na: b\n---\nBody\n", 4, id="closed"),
        pytest.param("\n---\na: b\n--- \nBody\n", 5, id="after-a-blank-line"),
        pytest.param("---\na: b\n\nBody\n", 3, id="unclosed-ends-at-a-blank-line"),
        pytest.param("---\na: b", 3, id="unclosed-ends-with-the-file"),
        pytest.param("----\nBody\n---\nMore\n---\n", 1, id="rules-are-no-fences"),
    ],
)
def test_the_body_starts_at_one_line(text, body_line):
    file = entry(text)
    assert (file.body_line, file.frontmatter.body_line) == (body_line, body_line)
    assert all(file.context(line) is Context.FRONTMATTER for line in range(1, body_line))


def test_every_command_agrees_on_an_unclosed_frontmatter(owner):
    root = owner.cwd / "skills"
    write_skill(root / "bills", files={"SKILL.md": UNCLOSED})
    twin = write_skill(root / "twin", name="invoices", description=DESCRIPTION)

    def run(*arguments):
        return owner.json(*arguments, code=(0, 1))

    audit = run("audit", root)
    assert {(skill["name"], skill["description"]) for skill in audit["skills"]} == {("invoices", DESCRIPTION)}
    assert [problem["code"] for problem in audit["problems"]] == ["frontmatter-unclosed"]
    assert "The frontmatter never ends." in [finding["message"] for finding in run("check", root / "bills")["findings"]]
    # As a neighbour, it has the name that it has everywhere else.
    assert "duplicate_name" in [finding["code"] for finding in run("check", twin)["findings"]]
    assert "Its frontmatter never ends." in str(run("providers", root, "--provider", "codex"))
    assert "The frontmatter is never closed." in str(run("lifecycle", "--canonical", root, "--no-mirrors"))
    assert "never ends" in str(run("scorecard", root / "bills"))
    assert [skill["name"] for skill in run("rate", root)["skills"]] == ["invoices", "invoices"]
    assert "End the frontmatter after line 3." in str(run("fix", root / "bills"))
    with pytest.raises(SkillfolioError, match="cannot be edited safely"):
        with_fields(entry(UNCLOSED), "bills", {"name": "bills"})


def test_the_inventory_reads_decodes_and_parses_each_file_once(tmp_path, monkeypatch):
    files = {"scripts/run.py": "print(1)\n", "references/guide.md": "# Guide\n"}
    found = find_skills([write_skill(tmp_path / "demo", files=files)], Settings()).skills.values()
    calls = Counter()

    def count(module, name):
        original = getattr(module, name)

        def counted(subject, *rest):
            calls[name, str(subject)] += 1
            return original(subject, *rest)

        monkeypatch.setattr(module, name, counted)

    count(model, "read_file")
    for name in ("decode", "read_frontmatter", "read_outline"):
        count(text_file, name)
    PackageReader(Store(tmp_path / "workbench"), {})(list(found))
    assert set(calls.values()) == {1}
    assert Counter(name for name, _ in calls) == {"read_file": 3, "decode": 3, "read_frontmatter": 1, "read_outline": 1}


@pytest.mark.parametrize(
    ("head", "blocks"),
    [
        pytest.param('a: "b\nc: d"\n"e": f', [("a", range(1, 3)), ("e", range(3, 4))], id="as-yaml-reads-it"),
        pytest.param("a: b: c\nd:\n  e: f", [("a", range(1, 2)), ("d", range(2, 4))], id="recovered"),
        pytest.param("a: b\na: c", [("a", range(1, 2)), ("a", range(2, 3))], id="repeated"),
    ],
)
def test_key_blocks(head, blocks):
    assert key_blocks(entry(f"---\n{head}\n---\n")) == blocks


@pytest.mark.parametrize(
    ("line", "edited"),
    [
        ("name: Café  # caf\udce9", "name: new  # caf\udce9"),
        ("name:   'Old # one' # why", "name: 'new' # why"),
        ("name: # why", "name: new # why"),
        ('name: "never closed', None),
    ],
)
def test_a_new_value_keeps_its_quotes_and_comment(line, edited):
    assert with_value(line, "new") == edited
