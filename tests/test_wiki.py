"""The wiki holds only what is safe to publish, and never overwrites a person's work."""

import html
import re
import shutil

import pytest
from support import Owner, snapshot, write_skill
from wikis import assert_links_are_whole, everything_in, files, rendered

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.relations import Relation
from skillfolio.output.sharing import as_text
from skillfolio.stages.wiki.markup import MOST_EDGES, MOST_NODES, Connection, diagram, page_name
from skillfolio.stages.wiki.staging import synchronize

SECRET = "ghp_" + "4eK9xQ2mZ7vB1nT8cW5rY3uL6pD0"
PAGES = {"index.md": "# Index\n", "skills/a.md": "# A\n", "skills/b.md": "# B\n"}


@pytest.fixture(autouse=True)
def own_home(monkeypatch, owner):
    monkeypatch.setenv("HOME", str(owner.home))


def test_there_is_a_page_for_each_skill_cluster_and_proposal(first_audit):
    report, pages = first_audit.report, files(first_audit.wiki / "_staging")
    clusters = {name: text for name, text in pages.items() if name.startswith("clusters/")}
    assert {name for name in pages if not name.startswith(("clusters/", "topics/"))} == {
        *(f"{name}.md" for name in ("index", "changelog", "retired", "terms", "proposals", "clusters", "decisions")),
        *(f"skills/{page_name(skill['id'])}.md" for skill in report["skills"]),
        *(f"proposals/{proposal['id']}.md" for proposal in report["proposals"]),
    }
    questions, _, inventory = pages["proposals.md"].partition("## For information")
    for proposal in report["proposals"]:
        assert proposal["id"] in (questions if proposal["gain"] else inventory)
    alike = [pair for pair in report["pairs"] if pair["relation"] in {"identical", "variant", "overlap", "sibling"}]
    assert alike
    for pair in alike:
        wanted = (page_name(pair["a"]), page_name(pair["b"]), "```mermaid")
        assert any(all(words in text for words in wanted) for text in clusters.values())


def test_a_line_that_a_reason_quotes_is_not_published(first_audit):
    proposal = next(proposal for proposal in first_audit.report["proposals"] if proposal["kind"] == "redirect")
    lead, _, quote = proposal["reason"].partition("“")
    assert quote
    assert f"\n{lead}so.\n" in (first_audit.wiki / "_staging" / "proposals" / f"{proposal['id']}.md").read_text()


def test_links_reach_every_page_and_nothing_else(first_audit):
    assert_links_are_whole(first_audit.wiki)


def test_a_second_sync_changes_no_byte_and_leaves_a_persons_pages(returning, first_audit, tmp_path):
    wiki = shutil.copytree(first_audit.wiki, tmp_path / "wiki")
    (wiki / "Home.md").write_text("Ours.")
    (wiki / "_staging" / "notes.md").write_text("Mine.")
    with (wiki / "_staging" / "index.md").open("a") as index:
        index.write("A remark.\n")
    before = snapshot(wiki), [path.stat().st_ino for path in sorted(wiki.rglob("*"))]

    report = returning.json("audit", first_audit.root, "--wiki", wiki)
    assert report["wiki"]["left_alone"] == ["index.md", "notes.md"]
    assert (snapshot(wiki), [path.stat().st_ino for path in sorted(wiki.rglob("*"))]) == before


def test_hostile_skills_leak_nothing_and_inject_nothing(tmp_path):
    owner = Owner(tmp_path / "other")
    root, markup = owner.home / "skills", "<script>a()</script> ![x](https://example.com/x) [y](y.md) | `z`"
    descriptions = {
        "secret": f"Uses {SECRET} to sign in.",
        "wrapped": "Signs in with the password:\n  hunter2Xq9Lm4Zt",
        "paths": f"Reads {owner.home}/notes, /Users/kim/notes and C:\\Users\\kim\\notes.",
        "markup": f"{markup} \x1b[31m",
    }
    body = "# Steps\n\n1. Follow the confidential playbook.\n2. Report on each step that you took.\n"
    for name, description in descriptions.items():
        write_skill(root / name, description=description, body=body, fields="metadata:\n  client: confidential\n")
    write_skill(root / "<b>[odd]|name", name="odd</title>", body=body)
    shutil.copytree(root / "markup", root / "<img src=x>")
    for name in ("password", "api-key", "token"):
        write_skill(root / name, description=f"Asks for the {name}:")
    owner.run("audit", root, "--wiki", tmp_path / "wiki")

    pages = files(tmp_path / "wiki")
    shown = "".join(rendered(page) for page in pages.values())
    text = html.unescape(shown + everything_in(tmp_path / "wiki"))
    assert [word for word in (SECRET, "hunter2", str(tmp_path), "kim", "\x1b", "playbook") if word in text] == []
    assert "confidential" not in text
    assert all(words in text for words in ("Uses [redacted] to", "Reads ~/notes, ~/notes", markup))
    assert not any("<" in html.unescape(page.partition("\n")[0]) for page in pages.values())
    assert not re.search(r'<script|<img|<b>|href="(?:http|y\.md)', shown)
    assert any(name.startswith("_staging/proposals/") for name in pages)


@pytest.mark.parametrize(
    "text",
    ["# a", "- a", "1. a", "12) a", "---", "> a", "*a* _b_ ~~c~~", "[a]: b", "<!-- a", "&lt; \\", "a_b | c", "```"],
)
def test_text_stays_text(text):
    assert html.unescape(rendered(as_text(text))) == f"<p>{text}</p>\n"


def test_ids_that_look_alike_get_pages_of_their_own():
    names = {page_name(skill) for skill in ("a:notes", "a:Notes", "b:notes", "a:../notes", "a:笔记", "a:筆記")}
    assert len(names) == 6
    assert all(re.fullmatch(r"[a-z0-9-]+", name) for name in names)


def test_own_pages_are_updated_and_removed(tmp_path):
    staging = tmp_path / "staging"
    synchronize(staging, PAGES)
    # As git may check it out.
    (staging / "index.md").write_bytes((staging / "index.md").read_bytes().replace(b"\n", b"\r\n"))
    _, left_alone = synchronize(staging, {"index.md": "# New\n", "skills/a.md": "# A\n"})
    assert {name: text.split("\n")[0] for name, text in files(staging).items()} == {
        "index.md": "# New",
        "skills/a.md": "# A",
    }
    assert left_alone == []


def test_an_edited_page_outlives_its_skill(tmp_path):
    staging = tmp_path / "staging"
    synchronize(staging, PAGES)
    page = staging / "skills" / "b.md"
    page.write_text(edit := page.read_text().replace("# B", "# Better"))
    assert synchronize(staging, {"index.md": "# Index\n"})[1] == ["skills/b.md"]
    assert page.read_text() == edit


@pytest.mark.parametrize("target", ["outside/page.md", "outside"])
def test_a_link_in_a_pages_place_is_left_alone(tmp_path, target):
    for folder in ("staging", "outside"):
        (tmp_path / folder).mkdir()
    (tmp_path / "outside" / "page.md").write_text("Theirs.")
    (tmp_path / "staging" / "index.md").symlink_to(tmp_path / target)
    assert synchronize(tmp_path / "staging", PAGES)[1] == ["index.md"]
    assert (tmp_path / "staging" / "index.md").is_symlink()
    assert files(tmp_path / "outside") == {"page.md": "Theirs."}


@pytest.mark.parametrize(
    "page",
    [
        {"../Home.md": "a"},
        {"skills/a.html": "a"},
        {"skills/z.md": SECRET},
        {"skills/z.md": "See /home/kim/notes"},
        {"clusters/z.md": SECRET.replace("_", "#95;")},
    ],
    ids=["outside", "not-allowlisted", "secret", "home-path", "secret-in-a-diagram"],
)
def test_one_unsafe_page_stops_them_all(tmp_path, page):
    with pytest.raises(StageFailure) as raised:
        synchronize(tmp_path / "wiki" / "staging", PAGES | page)
    assert raised.value.failure is Failure.SECURITY_BLOCKED
    assert not (tmp_path / "wiki").exists()


def test_a_leak_is_found_among_pages_that_several_processes_scan(tmp_path):
    pages = {f"skills/page-{number}.md": SECRET if number == 450 else "# Page\n" for number in range(500)}
    with pytest.raises(StageFailure, match="page-450"):
        synchronize(tmp_path / "staging", pages)
    assert not (tmp_path / "staging").exists()


def test_a_leak_leaves_the_old_pages_whole(tmp_path):
    synchronize(tmp_path, PAGES)
    before = snapshot(tmp_path)
    with pytest.raises(StageFailure):
        synchronize(tmp_path, {"index.md": "# New\n", "skills/z.md": SECRET})
    assert snapshot(tmp_path) == before


def test_a_copy_of_a_page_is_a_persons(tmp_path):
    synchronize(tmp_path, PAGES)
    shutil.copy(tmp_path / "skills/a.md", tmp_path / "skills/my-draft.md")
    assert synchronize(tmp_path, PAGES)[1] == ["skills/my-draft.md"]
    assert (tmp_path / "skills/my-draft.md").is_file()


def test_pages_with_the_first_releases_checksum_are_taken_over(tmp_path):
    (tmp_path / "skills").mkdir()
    for name in ("index.md", "skills/gone-0123abcd.md", "skills/copied.md"):
        (tmp_path / name).write_text(f"# Old\n<!-- skillfolio {sha256(b'# Old')[:16]} -->\n")
    assert synchronize(tmp_path, {"index.md": "# New\n"})[1] == ["skills/copied.md"]
    assert {name: text[:5] for name, text in files(tmp_path).items()} == {
        "index.md": "# New",
        "skills/copied.md": "# Old",
    }


@pytest.mark.parametrize(
    "name",
    ['a"] --> b["c', "```", "a\nclick n0 x", "%%{init}%%", "<b>", "$$x$$", "fa:fa-x", "direction TB", "#35;", ""],
)
def test_no_name_breaks_out_of_its_label(name):
    lines = diagram([Connection(name, "b", Relation.OVERLAP, "")], str).markdown.split("\n")
    assert lines[:2] + lines[3:] == ["```mermaid", "flowchart LR", '  n1["b"]', "  n0 ---|overlap| n1", "```"]
    assert re.fullmatch(r'  n0\["(?:[a-zA-Z0-9 …-]|#\d+;)+"\]', lines[2])
    assert "direction " not in lines[2]


def test_a_diagram_is_bounded_and_says_so():
    ties = [Connection(f"s{a}", f"s{b}", Relation.SIBLING, "") for a in range(60) for b in range(a)]
    text = diagram(ties, str).markdown
    assert (text.count('["'), text.count("|sibling|")) == (MOST_NODES, MOST_EDGES)
    assert text.endswith(f"shows {MOST_EDGES} of 1,770 relations.")
