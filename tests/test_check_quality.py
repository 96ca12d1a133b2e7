"""The static check's rules of quality, on files as people really write them."""

import time

import pytest
import yaml

from skillfolio.checks.locate import find_skills
from skillfolio.checks.static.rule_set import CheckedSkill, Surface
from skillfolio.checks.static.rules.body import efficiency_notes
from skillfolio.checks.static.run import STATIC
from skillfolio.skill.frontmatter import read_frontmatter
from skillfolio.skill.model import Skill
from skillfolio.workbench.settings import Settings

SECURITY = {"secrets", "network", "traversal", "adversarial", "privilege"}
ABOUT = "Converts invoices to CSV. Use when the user asks to export an invoice."
BODY_LINE = 6


def text(name="demo", description=ABOUT, more="", body="Export it at the café.\n"):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}"


def skill_of(folder, files):
    for name, content in files.items():
        path = folder / "demo" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Skill(find_skills([folder / "demo"], Settings()).skills[str(folder / "demo")])


def hits(skill, surface=Surface.CLAUDE_CODE):
    checked = CheckedSkill(skill, surface)
    return [(rule, hit) for rule in STATIC if rule.category not in SECURITY for hit in rule.detect(checked)]


def found(skill, surface=Surface.CLAUDE_CODE):
    return [f"{rule.code} {hit.place.line} {hit.severity or rule.severity}" for rule, hit in hits(skill, surface)]


# The file, then its one finding on claude-code, and its severity on agent-api.
ENTRIES = {
    "clean": (text(), None, None),
    "crlf": (text().replace("\n", "\r\n"), None, None),
    "no-final-newline": (text().rstrip(), None, None),
    "bom": (text().encode("utf-8-sig"), "file_encoding 1 info", "error"),
    "utf-16": (text().encode("utf-16"), "file_encoding 1 warning", "error"),
    "cp1252": (text().encode("cp1252"), "file_encoding 1 warning", "error"),
    "blank-line-first": ("\n" + text(), "frontmatter_not_first 1 warning", "error"),
    "no-frontmatter": ("# Demo\n\nExport it.\n", "missing_frontmatter 1 warning", "error"),
    "empty-file": ("", "missing_frontmatter 1 error", "error"),
    "unclosed": ("---\nname: Demo\ndescription: a: b\n\nExport it.\n", "missing_frontmatter 1 warning", "error"),
    "unquoted-colon": (text(description="Use when: asked for CSV"), "invalid_frontmatter_yaml 3 error", "error"),
    "two-hints": (text(more="argument-hint: [a] [b]\n"), "invalid_frontmatter_yaml 4 warning", "error"),
    "tabs": (text(more="metadata:\n\tauthor: me\n"), "invalid_frontmatter_yaml 4 error", "error"),
    "not-a-mapping": ("---\n- a\n- b\n---\nExport it.\n", "invalid_frontmatter_yaml 2 error", "error"),
    "folded": (text(description=f">-\n  {ABOUT}\n  Or a bill."), None, None),
    "literal-with-a-fence": (text(description=f"|\n  {ABOUT}\n  ---\n  Or a bill."), None, None),
    "fence-in-the-body": (text(body="One.\n\n---\n\nname: other\n"), None, None),
    "blanks-after-the-fence": (text().replace("---\n", "---  \n"), None, None),
    "nested": (
        f"---\nname: demo\nmetadata:\n  description: {ABOUT}\n---\nGo.",
        "missing_description 1 warning",
        "error",
    ),
    "number": (text("2048"), "invalid_name_type 2 error", "error"),
    "no": (text("no"), "invalid_name_type 2 error", "error"),
    "date": (text(description="2026-01-01"), "invalid_description_type 3 error", "error"),
    "list": (text(description="\n  - one\n  - two"), "invalid_description_type 3 error", "error"),
    "mapping": (text(description="\n  en: Exports"), "invalid_description_type 3 error", "error"),
    "capitals": (text("Demo Skill"), "invalid_name_format 2 error", "error"),
    "longest-name": (text("a" * 64), "name_differs_from_folder 2 info", "error"),
    "long-name": (text("a" * 65), "invalid_name_format 2 error", "error"),
    "tag-for-a-name": (text("<name>"), "name_contains_xml 2 error", "error"),
    "tag": (text(description=f"{ABOUT} Reads <table>."), "description_contains_xml 3 warning", "error"),
    "comparison": (text(description=f"{ABOUT} If a < b -> c > d."), None, None),
    "longest-chinese": (text(description="发票" * 512), None, None),
    "long-chinese": (text(description="发票" * 512 + "。"), "description_too_long 3 error", "error"),
    "hash": (text(description=f"{ABOUT} Posts to #billing."), "description_cut_short 3 warning", "warning"),
    "first-person": (text(description=f"{ABOUT} I can help."), "description_pov 3 warning", "warning"),
    "you-in-a-trigger": (text(description='Exports invoices. Use when you need CSV or hear "I want CSV".'), None, None),
    "input-output": (text(description="I/O tuning for disks. Use when a disk is slow."), None, None),
    "vague": (text(description="A helpful skill."), "vague_description 3 warning", "warning"),
    "catch-all": (text(description=f"{ABOUT} Use for any task."), "catch_all_description 3 warning", "warning"),
    "misspelled": (text(more="allowed_tools: Read\n"), "misspelled_field 4 warning", "error"),
    "no-body": (text(body=" \n"), "missing_body 4 error", "error"),
    "longest-body": (text(body="Check.\n" * 500), None, None),
    "long-body": (text(body="Check.\n" * 501), "body_too_long 6 warning", "warning"),
}


@pytest.mark.parametrize(("content", "finding", "on_api"), ENTRIES.values(), ids=ENTRIES)
def test_one_cause_is_one_finding(tmp_path, content, finding, on_api):
    skill = skill_of(tmp_path, {"SKILL.md": content})
    assert found(skill) == ([finding] if finding else [])
    assert found(skill, Surface.AGENT_API) == ([f"{finding.rpartition(' ')[0]} {on_api}"] if finding else [])


@pytest.mark.parametrize(
    ("files", "on_claude_code", "on_api"),
    [
        ({"SKILL.md": f"---\ndescription: {ABOUT}\n---\nGo."}, [], ["missing_name 1 error"]),
        ({"SKILL.md": text(description='"  "')}, ["missing_description 3 warning"], ["empty_description 3 error"]),
        ({"SKILL.md": text(more="model: fast\n")}, [], ["unsupported_field 4 error"]),
        ({"SKILL.md": text(more="allowed-tools: [Read, Grep]\n")}, [], ["unsupported_yaml 4 error"]),
        ({"skill.md": text()}, ["misnamed_skill_file 1 error"], ["misnamed_skill_file 1 error"]),
        ({"SKILL.md": b"x" * 2_000_001}, ["unscanned_file None error"], ["unscanned_file None error"]),
        ({"SKILL.md": text(), "assets/a.png": b"\0" * 2_000_001}, [], []),
    ],
    ids=["no-name", "blank-description", "extra-field", "flow-list", "lower-case-file", "huge-file", "huge-picture"],
)
def test_surfaces(tmp_path, files, on_claude_code, on_api):
    skill = skill_of(tmp_path, files)
    assert (found(skill), found(skill, Surface.AGENT_API)) == (on_claude_code, on_api)


FILES = {"references/guide.md": "Read.\n", "references/año nuevo.md": "Read.\n", "../other/SKILL.md": text("other")}
# A body, and its findings by their line within it.
BODIES = {
    "[a](references/guide.md#top) [b](#top) [c](references/guide.md 'T') [d](references/) [e](../demo/SKILL.md)": [],
    "[a](references/a%C3%B1o%20nuevo.md) [b](<references/año nuevo.md>) [c](references/guide.md:12)": [],
    "[a](${CLAUDE_SKILL_DIR}/references/guide.md) [b](https://example.com/a.md) [c](mailto:a@example.com)": [],
    "[a](references/{topic}.md) [b](references/*.md) [c](url) [d](path/to/a.md) [e](/docs/a) [f](example.com)": [],
    "```\n[a](gone.md)\n```\n`[b](gone.md)` <!-- [c](gone.md) -->\n\n    [d](gone.md)\n~~~\n[e](gone.md)\n~~~": [],
    "```markdown\n```bash\nls\n```\n[a](gone.md)\n```\n[b](lost.md)": [("broken_link", 7, "error")],
    "One.\n[a](gone.md)\n[again](./gone.md#top)": [("broken_link", 2, "error")],
    "[`references/gone.md`](references/gone.md), or `references/gone.md`": [("broken_link", 1, "error")],
    "![a](assets/gone.png)\n\n[b]: gone.md": [("broken_link", 1, "error"), ("broken_link", 3, "error")],
    "[a](references/Guide.md)": [("broken_link", 1, "error")],
    "[a](${CLAUDE_SKILL_DIR}/gone.md)": [("broken_link", 1, "error")],
    "[a](../other/SKILL.md)": [("link_outside_skill", 1, "info")],
    "[a](/etc/passwd)": [("link_outside_skill", 1, "warning")],
    "[a](LICENSE)": [("broken_link", 1, "error")],
    "[a](../gone/SKILL.md)\n[b](../../notes.md)": [("link_outside_skill", 1, "warning")],
    "Read `references/guide.md` and `references/gone.md`.": [("missing_bundled_file", 1, "warning")],
    "```bash\npython ${CLAUDE_SKILL_DIR}/scripts/gone.py\n```": [("missing_bundled_file", 2, "warning")],
    "Run `${PDF_SKILL_DIR}/scripts/fill.py`, and read [its guide](${PDF_SKILL_DIR}/references/forms.md).": [],
    "Run `${CODEX_SKILL_DIR}/scripts/gone.py`.": [("missing_bundled_file", 1, "warning")],
    "Save it as `assets/out.png`.\nFor example `scripts/a.py`.\nRead `references/<topic>.md`, `references/a-*.md`.": [],
    "Run your project's `scripts/test.sh`.\n```yaml\nrun: scripts/ci.sh\n```\nSee `src/assets/logo.svg`.": [],
    "- **Examples**: `references/finance.md` for the schemas of the ledgers, `references/nda.md` for deals": [],
    "Open C:\\Reports\\a.csv.": [("windows_path", 1, "warning")],
    "Run `python scripts\\export.py`.": [("windows_path", 1, "warning")],
    'On Windows, open `C:\\Reports`.\n\n```python\nprint("Q:\\nA:\\n")\n```': [],
    "Open `C:\\Users\\mkeller\\a.csv`.": [("user_home_path", 1, "warning")],
    "Open /home/mkeller/a.csv.": [("user_home_path", 1, "warning")],
    "Open `/Users/you/a`, `/home/runner/work` or https://example.com/home/news/a. Never /Users/mkeller/a.": [],
    "Use the latest release.": [("time_sensitive_content", 1, "info")],
    "Run `npx a@latest` with today's date.\n```\ntoday\n```": [],
    "```bash\ncat a | jq .\n```": [("undeclared_tool", 2, "info")],
}


@pytest.mark.parametrize(("body", "expected"), BODIES.items(), ids=range(len(BODIES)))
def test_bodies(tmp_path, body, expected):
    skill = skill_of(tmp_path, {"SKILL.md": text(body=body), **FILES})
    assert found(skill) == [f"{code} {BODY_LINE - 1 + line} {severity}" for code, line, severity in expected]


def test_a_fix_names_the_file_that_was_meant(tmp_path):
    skill = skill_of(tmp_path, {"SKILL.md": text(body="[a](References/guide.md) [b](reference/guide.md)"), **FILES})
    assert [hit.fix for _, hit in hits(skill)] == ["Point it at `references/guide.md`."] * 2


def test_a_reference_file_has_one_warning_and_a_template_none(tmp_path):
    page = "[a](guide.md) [b](references/guide.md)\n[c](gone.md)\n[d](lost.md)\n"
    skill = skill_of(tmp_path, {"SKILL.md": text(), "references/b.md": page, "references/template.md": page, **FILES})
    assert found(skill) == ["broken_link 2 warning"]


@pytest.mark.parametrize(
    ("name", "script", "expected"),
    [
        ("a.py", 'import os\nos.environ["REGION"]\n', ["undeclared_variable 2 warning"]),
        ("a.py", 'os.getenv("SHOP_TOKEN", "")\nos.getenv("DEBUG")\nos.environ["HOME"]\nos.environ["KNOWN_TOKEN"]', []),
        ("a.js", "const key = process.env.SHOP_API_KEY;\n", ["undeclared_variable 1 warning"]),
        ("a.sh", 'echo "$SHOP_TOKEN"\n', ["undeclared_variable 1 warning"]),
        ("a.sh", 'SHOP_TOKEN=$(cat a)\necho "$SHOP_TOKEN"\n# $OTHER_TOKEN | jq .\n', []),
        ("a.py", 'subprocess.run(["ffmpeg", "-i", a])\n', ["undeclared_tool 1 info"]),
    ],
)
def test_what_scripts_need(tmp_path, name, script, expected):
    skill = skill_of(tmp_path, {"SKILL.md": text(body="Set KNOWN_TOKEN."), f"scripts/{name}": script})
    assert found(skill) == expected


def test_efficiency_notes_estimate_what_could_be_saved(tmp_path):
    program = "```python\nimport argparse\n" + "print('a row of the invoice')\n" * 59 + "```\n"
    body = f"## Short\n{program}## Long\n{'word ' * 4000}\n## End\n"
    assert efficiency_notes(skill_of(tmp_path, {"SKILL.md": text()})) == []
    assert efficiency_notes(skill_of(tmp_path, {"SKILL.md": text(body=body)})) == [
        "Each use loads about 5,500 tokens, over the advised 5,000. "
        "Its largest sections are `Long` (about 5,000 tokens) and `Short` (about 450 tokens).",
        "Bundling 1 inline program would save about 450 tokens read, and as many written.",
    ]


@pytest.mark.parametrize(
    "head",
    ["a: b:c  \nb: 'd'\nc: \"e: #f\"", "a:\n  b: c\n  d: e\nf: g", "a: b\n  c\nd: e # f", "a: b\na: c", "a: 'b''c'"],
)
def test_simple_frontmatter_is_read_as_yaml_reads_it(head):
    expected = {}
    for key, value in yaml.safe_load(head).items():
        expected |= (
            {f"{key}.{inner}": entry for inner, entry in value.items()} if isinstance(value, dict) else {key: value}
        )
    fields = read_frontmatter(["---", *head.split("\n"), "---"]).fields
    assert {key: field.value for key, field in fields.items()} == expected


@pytest.mark.slow
@pytest.mark.parametrize("piece", ["`", "](", "[a](b.md)", "scripts/a.py ", "C:\\a ", "/home/a/", "<a", " ", "\n```a"])
def test_repetition_takes_linear_time(tmp_path, piece):
    def cost(count):
        content = text(description=f"a{piece * (count // 10)}#".replace("\n", ""), body=piece * count + "x`")
        skill, start = skill_of(tmp_path, {"SKILL.md": content}), time.process_time()
        hits(skill)
        return time.process_time() - start

    assert cost(12_000) < 8 * cost(3000) + 0.2
