"""The wiki as a teammate reads it: topics, a skill's page, the flat layout, and the site that MkDocs builds."""

import html
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from chromium import PROGRAM, launched
from reports import HOSTILE, KEY
from support import EXAMPLE, Owner, commit_all, git, write_skill
from wikis import assert_links_are_whole, everything_in, files, links_in, rendered

from skillfolio.audit.code_owners import CodeOwners
from skillfolio.contracts.skill_ids import distinct_names
from skillfolio.stages.wiki.markup import page_name

RATES = (
    "Looks up exchange rates, e.g. for an invoice. "
    'Use when the user says "convert to euros". Not for CSV (use csv-cleanup).'
)
SCRIPT = 'import requests\nURL = "https://user:pw@rates.acme.io/v1"\nrequests.get(URL, timeout=5)\n'


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("team"))
    root = shutil.copytree(EXAMPLE, owner.cwd / ".claude/skills")
    fields = "version: 2.1\nlifecycle_state: active\nallowed-tools: Read, Bash\ncategory: finance\n"
    write_skill(root / "fx", "rates", RATES, fields=fields, files={"scripts/get.py": SCRIPT})
    fields = f"owner: Kim {KEY}\ndisable-model-invocation: true\nargument-hint: {owner.home}/x\n"
    write_skill(root / "odd", description=f'Says "{HOSTILE[:40]}" {HOSTILE}', fields=fields)
    (owner.cwd / "CODEOWNERS").write_text("* @acme/all\n/.claude/skills/fx/ @acme/finance # money\n")
    commit_all(owner.cwd)
    git(owner.cwd, "remote", "add", "origin", f"https://kim:{KEY}@github.com/acme/tools.git")
    owner.run("audit", root, "--wiki", "docs")
    return SimpleNamespace(owner=owner, root=root, wiki=owner.cwd / "docs", pages=files(owner.cwd / "docs/_staging"))


def read(team, start):
    """Return the page whose file name starts so, as plain text."""
    (page,) = (text for name, text in team.pages.items() if re.fullmatch(rf"{start}(-\w{{8}})?\.md", name))
    return html.unescape(re.sub("<.*?>", "", rendered(page)))


def test_the_index_is_by_topic_with_families_and_workflows(team):
    index = read(team, "index")
    expected = [
        "Cloud and deployment\nFamily: deploy-*\n\ndeploy-ecs: Deploy a service",
        "Finance and legal\n\nrates: Looks up exchange rates, e.g. for an invoice.\n",
        "hand work to one another\n\nexecute-implementation-plan, write-implementation-plan",
        "team's format. Copies: commit-messages.backup-20260101.",
    ]
    assert [words for words in expected if words not in index] == []
    assert "changelog-writer" not in index
    assert "changelog-writer: use release-notes-v2" in read(team, "retired")
    assert_links_are_whole(team.wiki)


@pytest.mark.parametrize(
    ("skill", "words"),
    [
        ("fx", "Owner: @acme/finance\nState: active\nVersion: 2.1\nLast change: 2030-01-01\n"),
        ("fx", "/fx in Claude Code\n/rates in GitHub Copilot\nUse the rates skill to … in Cursor, OpenCode\n"),
        ("fx", "Example requests\n\nconvert to euros\n"),
        ("fx", "rules out:\n\ncsv-cleanup: Repair"),
        ("fx", "asks for: Read, Bash\nScripts: scripts/get.py\nHosts in its commands and scripts: rates.acme.io\n"),
        ("odd", "Owner: Kim [redacted]"),
        ("odd", "called by name only"),
        ("code-review", "Owner: @acme/all"),
        ("code-review", "Example requests\n\nreview code\nlook over a branch\n"),
        ("code-review", "For a narrower case:\n\nsecurity-code-review"),
        ("weekly-status-report", "It calls:\n\ntracker-query"),
        ("tracker-query", "It is called by:\n\nsprint-summary"),
        ("changelog-writer", "Deprecated. Use release-notes-v2 instead.\n"),
    ],
)
def test_a_skills_page(team, skill, words):
    assert words in read(team, f"skills/{skill}")


@pytest.mark.parametrize(
    ("when", "requests"),
    [
        ('the user says "search", "find", or "look up" for any query', ["search", "find", "look up"]),
        ("users want to plant a tree, or when they need to prune a hedge", ["plant a tree", "prune a hedge"]),
        ("a build breaks - reads the log, finds the cause", ["a build breaks"]),
    ],
)
def test_example_requests_leave_out_the_words_around_them(owner, root, tmp_path, when, requests):
    write_skill(root / "helper", description=f"Helps out. Use when {when}.")
    owner.run("audit", root, "--wiki", tmp_path / "wiki")
    (page,) = files(tmp_path / "wiki/_staging/skills").values()
    assert re.findall("- (.+)", page.partition("## Example requests")[2].partition("\n## ")[0]) == requests


def test_an_overlap_is_not_called_the_same_job(team):
    pages = [page for page in team.pages.values() if "): overlap. " in page and "## How to call it" in page]
    assert pages
    assert all("For a similar job:" in page for page in pages)


def test_the_index_lists_the_copy_that_is_installed_or_that_the_owner_keeps(owner):
    for folder in ("archive", ".claude/skills"):
        write_skill(owner.cwd / folder / "travel")
    (owner.cwd / "skillfolio.toml").write_text('[roots]\narchive = "archive"\nteam = ".claude/skills"\n')
    (proposal,) = owner.json("audit", "--wiki", "docs")["proposals"]
    index = files(owner.cwd / "docs/_staging")["index.md"]
    assert "from archive and team" in index
    assert f"- [travel](skills/{page_name('team:travel')}.md)" in index
    owner.run("decide", proposal["id"], "--decision", "accept", "--keep", "archive:travel", "--rationale", "Ours.")
    owner.run("wiki", "docs")
    assert f"- [travel](skills/{page_name('archive:travel')}.md)" in files(owner.cwd / "docs/_staging")["index.md"]


def test_the_source_is_linked_without_credentials(team):
    text = html.unescape(everything_in(team.wiki))
    assert "(https://github.com/acme/tools/blob/HEAD/.claude/skills/fx/SKILL.md)" in text
    assert [word for word in (KEY, "kim:", "user:pw", str(team.owner.home.parent)) if word in text] == []


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        *((pattern, True) for pattern in ("*", "*.md", "pdf/", "/skills/", "skills/**/pdf", "**/office/", "skills/*/")),
        *((pattern, False) for pattern in ("*.py", "/pdf/", "skills/*", "office/pdf", "skills/office/pd")),
    ],
)
def test_code_owners_patterns(tmp_path, pattern, matches):
    (tmp_path / "CODEOWNERS").write_text(f"{pattern} @kim\n")
    assert CodeOwners(tmp_path).of("skills/office/pdf/SKILL.md") == ("@kim",) * matches


def test_namesakes_get_the_shortest_path_that_tells_them_apart():
    names = {
        "a:x/one": "one",
        "a:p/q/pdf": "pdf",
        "a:p/r/pdf": "pdf",
        "a:pdf.bak": "pdf",
        "a:csv": "csv",
        "b:csv": "csv",
    }
    assert [distinct_names(names)[skill] for skill in names] == ["one", "q/pdf", "r/pdf", "pdf.bak", "a:csv", "b:csv"]


def test_the_flat_layout_has_one_folder_and_stays(team, tmp_path):
    wiki = shutil.copytree(team.wiki, tmp_path / "wiki")
    assert "--layout flat" in team.owner.run("wiki", wiki, "--check", "--layout", "flat", code=1).stdout
    assert team.owner.json("wiki", wiki, "--layout", "flat")["other_roots"] == []
    staging = wiki / "_staging"
    assert [path.name for path in staging.iterdir() if path.is_dir()] == [".history"]
    names = {page.stem for page in staging.glob("*.md")}
    assert {link for page in staging.glob("*.md") for link in links_in(page)} == names - {"_Sidebar"}
    assert "Home" in names
    assert team.owner.json("wiki", wiki, "--check")["stale"] is False
    team.owner.run("wiki", wiki, "--layout", "folders")
    assert files(staging) == team.pages


def test_a_later_incomplete_audit_is_never_passed_over(owner, root, tmp_path):
    write_skill(root / "travel")
    wiki, page = tmp_path / "wiki", tmp_path / "report.html"
    owner.run("audit", root, "--wiki", wiki)
    (root / "elsewhere").symlink_to(write_skill(tmp_path / "outside"))
    failed = {"run": owner.json("audit", root, code=1)["run"], "status": "incomplete"}
    assert "was incomplete" in owner.run("wiki", wiki).stdout
    assert "The latest audit was incomplete" in files(wiki / "_staging")["index.md"]
    assert owner.json("wiki", wiki, "--check", code=1)["later_run"] == failed
    assert owner.json("report", "--html", page)["later_run"] == failed
    shown = page.read_text().partition("<main")[2].partition("<script")[0]
    assert ("was incomplete" in shown, "elsewhere" in shown, "Every skill was read" in shown) == (True, True, False)

    (root / "elsewhere").unlink()
    owner.run("audit", root, "--wiki", wiki)
    assert "incomplete" not in everything_in(wiki)
    assert owner.json("report", "--html", page)["later_run"] is None


@pytest.mark.skipif(PROGRAM is None, reason="No chromium on PATH.")
def test_mkdocs_builds_a_site_with_navigation_and_search(team, tmp_path):
    wiki = shutil.copytree(team.wiki, tmp_path / "wiki")
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "-f", wiki / "_staging/.mkdocs/mkdocs.yml"]
    built = subprocess.run(build, env=team.owner.env, capture_output=True, text=True, check=False)
    assert built.returncode == 0, built.stderr
    handler = partial(SimpleHTTPRequestHandler, directory=wiki / "_site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, launched(tmp_path / "profile") as tab:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        tab.resize(390, 800)
        for query, title in (("commit messages", "commit-messages"), ("odd", "odd")):
            tab.call("Page.navigate", url=f"http://127.0.0.1:{server.server_port}/?q={query}")
            tab.until(f"document.querySelector('.md-search-result__item h1')?.textContent.includes('{title}')")
            assert "Cloud and deployment" in map(str.strip, tab.texts(".md-nav--primary .md-ellipsis"))
            tab.call("Page.navigate", url=tab.value("document.querySelector('.md-search-result__link').href"))
            tab.until("location.pathname.startsWith('/skills/') && document.readyState === 'complete'")
            assert tab.value("document.documentElement.scrollWidth <= innerWidth")
        assert "<img src=x onerror=alert(1)>" in tab.texts("article")[0]
        assert not any(event["method"] == "Page.javascriptDialogOpening" for event in tab.events)
        server.shutdown()
