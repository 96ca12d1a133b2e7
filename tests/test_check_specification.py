"""On agent-api, `check` gives an error exactly where skills-ref, the specification's validator, rejects a skill."""

from pathlib import Path
from random import Random

from skills_ref import validate
from support import write_skill

ABOUT = "Converts invoices to CSV. Use when asked to export an invoice."
NAMES = [
    "pdf--x",
    "pdf-",
    "-pdf",
    "PDF",
    "pdf_x",
    "pdf x",
    "pdf.x",
    "données",
    "Données",
    "发票",
    "a" * 64,
    "a" * 65,
    "ﬁle",
]
DESCRIPTIONS = ["", '""', '" "', "a" * 1024, "a" * 1025, "é" * 1024, f">-\n  {ABOUT}", "Use when: asked", "\n  - a"]
FIELDS = [
    *(f"compatibility: {value}" for value in ("git", "3.11", "a" * 500, "a" * 501, "\n  - git", "\n  os: linux", "")),
    *(f"allowed-tools: {value}" for value in ("Read Grep", "[Read]", "\n  - Read", '"[Read]"')),
    *(f"metadata:{value}" for value in ("\n  a: b", "\n  a:\n    b: c", " {a: b}", "\n  a: 1\n  a: 2", " text", "")),
    *(f"license: {value}" for value in ("MIT", "&a MIT", "!!str MIT", "2", "\n    name: MIT")),
    *("author: me", "version: 1", "License: MIT", "allowed_tools: Read", "model:\n  a: b", "a.b: c", "extra:"),
    *("user-invocable: false", "user_invocable: false", "Name: other", "# a comment", ""),
]


def generate(root, random, number):
    """Write a skill that differs from a valid one in a few ways."""

    def rarely(values, usual):
        return random.choice(values) if random.random() < 0.15 else usual

    name = random.choice(NAMES) if random.random() < 0.3 else "pdf-x"
    lines = [rarely([""], f"name: {name}"), f"description: {rarely(DESCRIPTIONS, ABOUT)}"]
    lines += random.choices(FIELDS, k=random.choice([0, 1, 1, 2]))
    random.shuffle(lines)
    text = rarely(["\ufeff", "\n", "", ""], "") + "\n".join(["---", *lines, "---", "", "Export it.", ""])
    folder = root / str(number) / rarely(["other", f"{name}.backup", name], name)
    return write_skill(folder, files={"SKILL.md": rarely([text.replace("\n", "\r\n")], text)})


def test_errors_agree_with_the_reference_validator(owner):
    random = Random(0)
    rejected = {folder for number in range(800) if validate(folder := generate(owner.cwd, random, number))}
    result = owner.json("check", ".", "--surface", "agent-api", code=(0, 1))
    with_errors = {Path(finding["skill"]) for finding in result["findings"] if finding["blocking"]}
    assert 150 < len(rejected) < 650
    assert [(folder.name, (folder / "SKILL.md").read_text()[:300]) for folder in rejected ^ with_errors] == []


def test_claude_code_forgives_what_only_the_specification_forbids(owner):
    folder = write_skill(owner.cwd / "pdf--x", fields=f"compatibility: {'a' * 501}\nmodel: fast\nlicense: [MIT]\n")
    assert owner.json("check", folder)["counts"]["error"] == 0
    assert owner.json("check", folder, "--surface", "agent-api", code=1)["counts"]["error"] == 4
