import codecs

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from skillfolio.skill.document import parse_document
from skillfolio.skill.text_file import TextFile

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)
CLEAN = "---\nname: menu\ndescription: Plans a café’s menu.\n---\n\n# Menu\n\nSee [prices](prices.md).\n"


def read(frontmatter):
    document, notes = parse_document(TextFile("SKILL.md", f"---\n{frontmatter}\n---\n# Body\n".encode()))
    return {key: field.value for key, field in document.fields.items()}, [(note.code, note.line) for note in notes]


@pytest.mark.parametrize(
    ("data", "codes"),
    [
        pytest.param(CLEAN.encode("utf-8-sig"), ["encoding"], id="bom"),
        pytest.param(CLEAN.encode("utf-16"), ["encoding"], id="utf-16"),
        pytest.param(codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"), ["encoding"], id="utf-16-be"),
        pytest.param(CLEAN.encode("utf-16-le"), ["encoding"], id="utf-16-unmarked"),
        pytest.param(CLEAN.encode("utf-32"), ["encoding"], id="utf-32"),
        pytest.param(CLEAN.encode("cp1252"), ["encoding"], id="windows-1252"),
        pytest.param(CLEAN.encode().replace("’".encode(), b"\x92"), ["encoding"], id="one-pasted-byte"),
        pytest.param(CLEAN.replace("\n", "\r\n").encode(), [], id="crlf"),
        pytest.param(CLEAN.replace("\n", "\r").encode(), [], id="cr"),
        pytest.param(CLEAN.replace("é", "e\u0301").encode(), [], id="decomposed"),
        pytest.param(CLEAN.replace("---\n", "--- \t\n").encode(), [], id="blanks-after-fence"),
        pytest.param(CLEAN.rstrip().encode(), [], id="no-final-newline"),
        pytest.param(f"\n{CLEAN}".encode(), ["frontmatter-not-first"], id="blank-first-line"),
        pytest.param(CLEAN.replace(".\n---", ".").encode(), ["frontmatter-unclosed"], id="unclosed"),
    ],
)
def test_a_file_reads_as_its_clean_twin(data, codes):
    document, notes = parse_document(TextFile("SKILL.md", data))
    assert (document.value("name"), document.value("description")) == ("menu", "Plans a café’s menu.")
    assert [heading.text for heading in document.headings] == ["Menu"]
    assert [note.code for note in notes] == codes


@pytest.mark.parametrize(
    ("lines", "key", "value"),
    [
        ("description: >-\n  One\n  two.", "description", "One two."),
        ("description: |\n  One\n  ---\n  two.", "description", "One\n---\ntwo."),
        ("description: One --- two", "description", "One --- two"),
        ("description: One\n  two # aside", "description", "One two"),
        ("description: 整理会议记录", "description", "整理会议记录"),
        ("description: d\nallowed-tools: [Read, 'Bash(git:*)']", "allowed-tools", "Read, Bash(git:*)"),
        ("description: d\nmetadata:\n  version: 1.10", "metadata.version", "1.10"),
        ("description: &d text\nsummary: *d", "summary", "text"),
    ],
)
def test_valid_yaml_is_read_as_yaml_reads_it(lines, key, value):
    fields, notes = read(f"name: a\n{lines}")
    assert (fields[key], notes) == (value, [])


@pytest.mark.parametrize(
    ("lines", "key", "value", "note"),
    [
        ("description: Use when: asked", "description", "Use when: asked", ("invalid-yaml", 3)),
        ("description: Use when: asked\n  twice\n# aside", "description", "Use when: asked twice", ("invalid-yaml", 3)),
        ('description: "Say "hi" twice"', "description", 'Say "hi" twice', ("invalid-yaml", 3)),
        ("description: *Bold* claim", "description", "*Bold* claim", ("invalid-yaml", 3)),
        ("description：整理", "description", "整理", ("invalid-yaml", 3)),
        ("description: d\nargument-hint: [a] [b]", "argument-hint", "[a] [b]", ("invalid-yaml", 4)),
        ("description: d\nmetadata:\n\tauthor: me", "metadata.author", "me", ("invalid-yaml", 4)),
        ("description: 2048", "description", "2048", ("field-not-text", 3)),
        ("description: no", "description", "no", ("field-not-text", 3)),
        ("description: 2026-01-02", "description", "2026-01-02", ("field-not-text", 3)),
        ("description: [TODO, later]\nlicense: MIT", "description", "[TODO, later]", ("field-not-text", 3)),
        ("description:\n  Use when: asked", "description", "Use when: asked", ("field-not-text", 3)),
        ('license: "a\u2028b"\ndescription: 7', "description", "7", ("field-not-text", 4)),
        ("metadata:\n  description: d", "metadata.description", "d", ("missing-description", 1)),
        ("description:", "description", "", ("missing-description", 1)),
    ],
)
def test_a_fault_gives_one_note_and_costs_no_text(lines, key, value, note):
    fields, notes = read(f"name: a\n{lines}")
    assert (fields["name"], fields[key], notes) == ("a", value, [note])


def test_the_note_names_the_fix():
    _, [note] = parse_document(TextFile("SKILL.md", b"---\nname: a\ndescription: Use when: asked\n---\n"))
    assert "`description` in quotes" in note.message


@pytest.mark.parametrize("text", ["", "\n\n", "# Title\n\n---\nname: a\n---\n", "----\nname: a\n----\n"])
def test_no_frontmatter_is_one_note(text):
    document, notes = parse_document(TextFile("SKILL.md", text.encode()))
    assert (document.fields, document.body_line, [note.code for note in notes]) == ({}, 1, ["no-frontmatter"])


def test_aliases_and_nesting_cannot_make_it_grow():
    bomb = "".join(f"k{level + 1}: &k{level + 1} [{f'*k{level}, ' * 9}]\n" for level in range(30))
    fields, _ = read(f"name: a\ndescription: d\nk0: &k0 text\n{bomb}deep: {'[' * 500}{']' * 500}")
    assert fields["description"] == "d"
    assert sum(map(len, fields.values())) < 10_000


@SEEDED
@given(st.text(" \n:#-'\"[]{}&*!|>%@`,?\\aé中1", min_size=1).filter(str.strip), st.sampled_from([None, '"', "|", ">"]))
def test_any_text_that_yaml_writes_is_read_back(text, style):
    written = yaml.safe_dump({"name": "a", "description": text}, default_style=style, allow_unicode=True)
    assert read(written) == ({"name": "a", "description": text.strip()}, [])


PIECES = ["\n", "\n", "---", "...", "name:", "description:", " ", "\t", "\0", "\x85", "\u2028", "```", "é", "a"]


@SEEDED
@given(st.lists(st.sampled_from([*PIECES, *"-[]{}&*?:'\"#|>!"]), max_size=30), st.binary(max_size=4))
def test_any_file_is_read_and_every_line_number_lies_in_it(pieces, tail):
    document, notes = parse_document(TextFile("SKILL.md", ("---\n" + "".join(pieces)).encode() + tail))
    lines = range(1, document.text.count("\n") + 2)
    assert all(note.line in lines for note in (*notes, *document.fields.values(), *document.headings))
    assert document.value("description") or notes
