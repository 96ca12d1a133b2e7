"""What must hold for any input: the frontmatter reader, the delta, canonical hashing and sanitation."""

import html
import json
import os
import random
import string
import unicodedata

import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from skillfolio.contracts.hashing import canonical_json, digest
from skillfolio.contracts.inventory import FileRecord, SkillRecord
from skillfolio.output.sharing import as_text, code_span, escaped, sanitized
from skillfolio.secrets.redaction import redact
from skillfolio.skill import frontmatter
from skillfolio.skill.files import package_hash
from skillfolio.stages.inventory.delta import compare
from skillfolio.text.display import printable, without_home

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=80)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
KEY = "ghp" + "_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def made_of(*pieces, most=8):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


WORDS = ("a", "é", "中", "1", "no", "null", "0x1", "2030-01-02", "1:30", " ", "\xa0", "a:b")
VALUES = made_of(*WORDS, most=3) | made_of(*WORDS, *":#'\"\\[{&*!|>,-\t", most=4)
LINES = st.builds(
    "{}{}:{}".format,
    st.sampled_from(["", "", "", "  "]),
    st.sampled_from(["name", "description", "metadata", "a-b", "on", "x_1"]),
    st.just("") | st.builds(" {0}{1}{0}".format, st.sampled_from(["", "", '"', "'"]), VALUES),
)


def flattened(mapping, prefix=""):
    for key, value in mapping.items():
        yield from flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


@settings(SEEDED, max_examples=300)
@given(st.lists(LINES, min_size=1, max_size=3))
def test_lines_of_keys_and_values_are_read_as_yaml_reads_them(lines):
    read = frontmatter.read_frontmatter(["---", *lines, "---"])
    # Flow collections, aliases and repeated keys have forms of their own.
    keys = [key.name for key in read.keys]
    if read.has_note("invalid-yaml") or len(set(keys)) < len(keys) or set("[{*-") & set("".join(lines)):
        return
    loaded = yaml.load("\n".join(lines) + "\n", yaml.CBaseLoader)
    typed = {key for key, kind in read.kinds.items() if key in {"name", "description"} and kind == "mapping"}
    values = {key: value for key, value in read.values.items() if key not in typed}
    assert values == {key: value.strip() for key, value in flattened(loaded)}


FIELD_NAMES = st.sampled_from(["name", "description", "a", "b"])
TREES = st.recursive(VALUES, lambda inner: st.dictionaries(FIELD_NAMES, inner, min_size=1, max_size=2), max_leaves=3)


@SEEDED
@given(st.dictionaries(FIELD_NAMES.map("x-{}".format), TREES, min_size=1), st.booleans(), st.sampled_from([10, 200]))
def test_any_mapping_that_yaml_writes_is_read_back(mapping, flow, width):
    written = yaml.safe_dump(mapping, default_flow_style=flow, width=width, allow_unicode=True)
    read = frontmatter.read_frontmatter(f"---\n{written}---".split("\n"))
    assert {key: entry.value for key, entry in read.fields.items()} == {k: v.strip() for k, v in flattened(mapping)}
    assert "invalid-yaml" not in [note.code for note in read.notes]


def record(folder, version):
    path = os.path.join(os.sep, "root", *folder.split("/"))
    facts = {"name": f"n{version // 2}", "description": "", "hash": f"h{version}", "fields": {"body": str(version)}}
    facts |= {"files": (FileRecord("SKILL.md", f"h{version}", 1, False, None),), "entry": "SKILL.md", "state": "read"}
    return SkillRecord.model_construct(id=f"root:{folder}", path=path, locations=(path,), **facts)


FOLDERS = st.sampled_from(["a", "b", "c", "pack/a", "pack/b", "pack/d"])
PORTFOLIOS = st.dictionaries(FOLDERS, st.integers(0, 5)).map(
    lambda found: [record(*entry) for entry in sorted(found.items())]
)


@SEEDED
@given(PORTFOLIOS, PORTFOLIOS, st.sets(FOLDERS | st.just("pack"), max_size=2))
def test_the_delta_accounts_for_each_skill_once_and_removes_none_out_of_reach(before, after, shut):
    def is_shut(skill):
        return not shut.isdisjoint({skill.id[5:], skill.id[5:].partition("/")[0]})

    after = [skill for skill in after if not is_shut(skill)]
    delta = compare(before, after, {record(folder, 0).path for folder in shut}, has_baseline=True)
    old, new = ({skill.id: skill.hash for skill in skills} for skills in (before, after))
    changed, came_from = {change.id for change in delta.changed}, {move.new: move.old for move in delta.moved}
    stayed = [*delta.unchanged, *changed - came_from.keys()]
    assert sorted([*stayed, *delta.added, *came_from]) == sorted(new)
    assert sorted([*stayed, *delta.removed, *delta.unread, *came_from.values()]) == sorted(old)
    assert changed == {entry for entry in (*stayed, *came_from) if old[came_from.get(entry, entry)] != new[entry]}
    assert set(delta.unread) == {skill.id for skill in before if is_shut(skill)}
    assert {old[entry] for entry in delta.removed}.isdisjoint(new[entry] for entry in delta.added)
    assert compare(after, after, (), has_baseline=True).quiet


TEXT = st.text('ab"\\\n\0é中😀\u2028', max_size=4)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def reordered(value):
    if isinstance(value, dict):
        return {key: reordered(value[key]) for key in reversed(value)}
    return tuple(map(reordered, value)) if isinstance(value, list) else value


@SEEDED
@given(DOCUMENTS)
def test_canonical_json_is_what_another_writer_gives_whatever_the_order(value):
    assert (
        canonical_json(value) == json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()
    )
    assert digest(reordered(value)) == digest(value)


@SEEDED
@given(st.dictionaries(TEXT, st.tuples(TEXT, st.booleans()), min_size=1, max_size=4))
def test_a_package_hash_follows_names_bytes_and_run_bits_but_not_order(contents):
    first, *rest = files = [FileRecord(name, data, 1, runs, None) for name, (data, runs) in contents.items()]
    assert package_hash(reversed(files)) == package_hash(files)
    edits = ({"path": f"{first.path}~"}, {"sha256": f"{first.sha256}~"}, {"executable": not first.executable})
    hashes = {
        package_hash(files),
        package_hash(rest),
        *(package_hash([first._replace(**edit), *rest]) for edit in edits),
    }
    assert len(hashes) == 5


MARKUP = (
    *"\\`*_[]()<>|#!&~=-+ \n\t",
    "a",
    "1.",
    "<b>",
    "&amp;",
    "http://a.example",
    "\x1b[2J",
    "\u202e",
    "\r",
    "\udc80",
)
PROSE = made_of(*MARKUP, "token", ": ", '"', "/", "é")


@SEEDED
@given(PROSE, PROSE)
def test_no_secret_and_no_home_survives_sanitation(before, after):
    for secret, text in ((KEY, KEY), ("ada", "/home/ada/x"), ("ada", "/Users/ada"), ("ada", "C:\\Users\\ada\\x")):
        whole = f"{before} {text} {after}"
        cleaned = redact(whole) if secret == KEY else without_home(whole)
        assert secret not in cleaned + sanitized(whole) + html.unescape(as_text(whole))
        assert without_home(redact(cleaned)) == cleaned


@SEEDED
@given(st.text() | PROSE)
def test_printable_text_is_one_line_that_steers_no_terminal(text):
    line = printable(text)
    assert {unicodedata.category(letter) for letter in line}.isdisjoint({"Cc", "Cs", "Zl", "Zp"})
    assert {unicodedata.bidirectional(letter) for letter in line}.isdisjoint({"RLO", "LRO", "RLE", "LRE", "RLI", "LRI"})
    assert printable(line) == line


@settings(SEEDED, max_examples=200)
@given(PROSE.filter(str.strip))
@example(" -")
def test_escaped_markdown_renders_as_the_text_itself(text):
    shown = printable(text).strip()
    for page, kind in ((escaped(text), "text"), (code_span(text), "code_inline")):
        opening, inline, _ = MARKDOWN.parse(page)
        assert (opening.type, [(child.type, child.content) for child in inline.children]) == (
            "paragraph_open",
            [(kind, shown)],
        )
