"""`skillfolio wiki` over the life of a portfolio."""

import datetime
import html
import shutil
from types import SimpleNamespace

import pytest
from migrating import EXTRA, accepted, invoices
from support import Owner, commit_all, git, snapshot, write_skill
from wikis import assert_links_are_whole, everything_in, files, rendered

from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import Layout, SkillEvent, SyncRecord, WikiHistory
from skillfolio.stages.wiki.markup import page_name
from skillfolio.stages.wiki.pages import render_pages
from skillfolio.stages.wiki.portfolio import WikiPortfolio
from skillfolio.stages.wiki.staging import synchronize
from skillfolio.workbench.workbench import Workbench

MARKUP = "{{ a }} [[b]] <i>c</i> | $d$ #e"
BODY = "# Invoices\n\n" + "".join(f"{n}. Match invoice line {n} to its purchase order.\n" for n in range(1, 12))


def exactly(*folders):
    return [(snapshot(top), {path: path.stat().st_mtime_ns for path in top.rglob("*")}) for top in folders]


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """A first audit and a decision; then a day of changes, which is synced only after its run is gone."""
    folder = tmp_path_factory.mktemp("story")
    owner, root, wiki = Owner(folder), folder / "team", folder / "our wiki"
    write_skill(root / "invoices", body=BODY)
    shutil.copytree(root / "invoices", root / "spare" / "invoices")
    for name in ("travel", "minutes", "lunch"):
        write_skill(root / name, body=f"# {name}\n\nAll about {name}.\n")
    first = owner.json("audit", root, "--wiki", wiki)
    workbench = Workbench(owner.workbench)
    first_manifest = workbench.store.read_bytes(workbench.load_run().artifacts["manifest"])
    rationale = f"Both are in use, see {owner.home}/notes.\n\n{MARKUP}"
    decision = owner.json("decide", first["proposals"][0]["id"], "--decision", "reject", "--rationale", rationale)
    shutil.rmtree(root / "lunch")
    (root / "minutes").rename(root / "spare" / "minutes")
    write_skill(root / "travel", description="Books trains.", body="# travel\n\nAll about travel.\n")
    write_skill(root / "hiring", body="# Hiring\n\nInterview three people.\n")
    second = owner.json("audit", root)
    owner.run("audit", root)
    for run in (first["run"], second["run"]):
        shutil.rmtree(owner.workbench / "runs" / run)
    before = exactly(wiki, owner.workbench)
    stale, said = owner.json("wiki", wiki, "--check", code=1), owner.run("wiki", wiki, "--check", code=1).stdout
    check_wrote = exactly(wiki, owner.workbench) != before
    synced = owner.json("wiki", wiki)
    day = datetime.date.fromisoformat(second["run"][:8])
    return SimpleNamespace(**locals(), pages=files(wiki / "_staging"))


@pytest.fixture
def later(story, owner, tmp_path):
    """The same owner, with copies of the workbench and the wiki."""
    shutil.copytree(story.owner.workbench, owner.workbench)
    owner.env["HOME"] = str(story.owner.home)
    return owner, shutil.copytree(story.wiki, tmp_path / "wiki")


def skill_page(place):
    return f"skills/{page_name(f'team:{place}')}.md"


def test_check_writes_nothing_and_names_what_a_sync_then_does(story):
    assert not story.check_wrote
    assert story.stale == story.synced | {"check": True, "stale": True}
    assert {skill_page("lunch"), skill_page("minutes")} <= set(story.stale["updated"])
    assert all(words in story.said for words in (skill_page("lunch"), skill_page("hiring"), "changelog.md"))
    assert story.synced["other_roots"] == []
    assert "No successor was named" in story.pages[skill_page("lunch")]
    assert page_name("team:spare/minutes") in story.pages[skill_page("minutes")]
    assert_links_are_whole(story.wiki)


def test_the_change_log_outlives_its_runs(story):
    lines = [line for line in story.pages["changelog.md"].split("\n") if line.startswith(("- ", "## "))]
    assert lines == [
        f"## {story.day}",
        f"- Added [hiring]({skill_page('hiring')})",
        f"- Changed [travel]({skill_page('travel')}) (description)",
        f"- Moved [spare/minutes]({skill_page('spare/minutes')}) from team:minutes",
        f"- Removed [lunch]({skill_page('lunch')})",
        "## At the start",
        "- The first audit of team found 5 skills.",
    ]


def test_a_decision_has_a_page_and_its_proposal_is_no_longer_open(story):
    name = f"decisions/{story.decision['id']}.md"
    page = story.pages[name]
    assert all(words in page for words in ("**rejected**", "**current**", skill_page("spare/invoices")))
    assert f"<p>Both are in use, see ~/notes.</p>\n<p>{MARKUP}</p>" in html.unescape(rendered(page))
    assert not any(words in page for words in ("{{", "[[", "<i>", "$", "#e", str(story.folder)))
    assert name in story.pages[skill_page("invoices")]
    assert f"[rejected](../{name})" in story.pages[f"proposals/{story.first['proposals'][0]['id']}.md"]
    assert "[0 open proposals]" in story.pages["index.md"]


def test_nothing_is_touched_while_nothing_changes(story, later, tmp_path):
    owner, wiki = later
    for page in (wiki / "_staging").glob("*.md"):
        page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    (wiki / "_staging" / "Notes.md").write_text("Ours.")
    before = exactly(wiki)
    assert "Notes.md" in owner.run("audit", story.root, "--wiki", wiki).stdout
    assert owner.json("wiki", wiki, "--check")["left_alone"] == ["Notes.md"]
    assert "none changed" in owner.run("wiki", wiki).stdout
    assert exactly(wiki) == before

    # The delta against another state is no news either.
    earlier = tmp_path / "earlier.json"
    earlier.write_bytes(story.first_manifest)
    report = owner.json("audit", story.root, "--previous", earlier, "--wiki", tmp_path / "new")
    assert report["delta"]["removed"] == ["team:lunch"]
    assert files(tmp_path / "new" / "_staging") == story.pages


def test_a_broken_record_stops_the_sync(story, later):
    owner, wiki = later
    record = next((owner.workbench / "decisions").glob("*.md"))
    record.write_text(record.read_text().replace("decision: reject", "decision: perhaps"))
    before = exactly(wiki)
    for flags in ((), ("--check",)):
        assert record.name in owner.run("wiki", wiki, *flags, code=2).stderr
    assert "The wiki stays as it is" in owner.run("audit", story.root, "--wiki", wiki, code=1).stdout
    assert exactly(wiki) == before


@pytest.mark.slow
def test_a_damaged_log_stops_the_wiki_and_not_the_audit(story, later):
    owner, wiki = later
    (owner.workbench / "changelog.json").write_text("{")
    report = owner.json("audit", story.root, "--wiki", wiki, code=3)
    assert (report["status"], report["blocked"]["stage"]) == ("accepted", "wiki")
    assert "changelog.json" in report["blocked"]["cause"]
    assert files(wiki / "_staging") == story.pages


def test_another_roots_audit_says_whose_pages_go_and_shows_nothing_of_theirs(story, later, root):
    owner, wiki = later
    write_skill(root / "diary")
    owner.run("audit", root)
    assert "the last audit of its own roots" in owner.run("wiki", wiki, "--check").stdout
    report = owner.json("audit", root, "--wiki", wiki)
    assert report["wiki"]["other_roots"] == [{"root": str(story.root), "skills": 5}]
    assert not any(word in everything_in(wiki) for word in ("invoices", "team"))
    for inside in (root, story.root):
        assert "inside the root" in owner.run("wiki", inside / "wiki", code=2).stderr
        assert not (inside / "wiki").exists()


@pytest.mark.slow
def test_a_sync_from_another_workbench_keeps_the_log(story, owner, tmp_path):
    wiki = shutil.copytree(story.wiki, tmp_path / "wiki")
    assert owner.json("audit", story.root, "--wiki", wiki)["wiki"]["days_dropped"] == 0
    assert files(wiki / "_staging")["changelog.md"] == story.pages["changelog.md"]


@pytest.mark.slow
def test_a_wiki_without_records_keeps_the_log_that_its_pages_show(story, owner, tmp_path):
    wiki = shutil.copytree(story.wiki, tmp_path / "wiki")
    shutil.rmtree(wiki / "_staging/.history")
    log = wiki / "_staging/changelog.md"
    owner.run("audit", story.root, "--wiki", wiki)
    assert log.read_text() == story.pages["changelog.md"]
    assert not owner.json("wiki", wiki, "--check")["stale"]


def test_a_workbench_without_a_log_gets_one_from_its_runs(returning, first_audit, tmp_path):
    (returning.workbench / "changelog.json").unlink()
    returning.run("wiki", tmp_path / "wiki")
    assert files(tmp_path / "wiki") == files(first_audit.wiki)


def test_long_lists_and_old_changes_get_pages_of_their_own(story, tmp_path, monkeypatch):
    monkeypatch.setattr("skillfolio.stages.wiki.index_pages._FEW_SKILLS", 2)
    monkeypatch.setattr("skillfolio.stages.wiki.index_pages._ROWS_A_PAGE", 2)
    workbench = Workbench(story.owner.workbench)
    run = [
        workbench.store.get(workbench.load_run().artifacts[entry.kind], entry)
        for entry in (Manifest, Analysis, Verdicts)
    ]
    days = (datetime.date(2026, 1, 25) + datetime.timedelta(days) for days in range(40))
    monkeypatch.setattr("skillfolio.stages.wiki.change_pages._MOST_EVENTS", 1)
    events = [
        SkillEvent(at=f"{day}{edit}", date=day, change="changed", skill="team:travel", version=f"{day}{edit}")
        for day in days
        for edit in "abc"
    ]
    portfolio = WikiPortfolio(*run, WikiHistory(records=(SyncRecord(at="", events=events),)))
    documents = {skill.id: workbench.store.get(skill.document, Document) for skill in run[0].skills}
    pages = render_pages(portfolio, documents, Layout.FOLDERS)
    synchronize(tmp_path / "_staging", pages)

    assert_links_are_whole(tmp_path)
    assert "By name" in pages["index.md"]
    assert {name: text.count("And 2 more changes") for name, text in pages.items() if name.startswith("change")} == {
        "changelog.md": 30,
        "changes/2026-02.md": 3,
        "changes/2026-01.md": 7,
    }


def test_a_wiki_in_a_repository_shows_that_repositorys_skills(owner):
    ours, mine = owner.cwd / ".claude/skills", owner.home / ".claude/skills"
    invoices(ours / "invoices")
    invoices(ours / "billing", extra=EXTRA)
    invoices(mine / "tax-dodge")
    write_skill(mine / "job-hunt")
    write_skill(ours / "local-diary")
    (owner.cwd / ".gitignore").write_text("local-*\n")
    commit_all(owner.cwd)
    accepted(owner, answer="reject")
    write_skill(mine / "therapy-notes")
    owner.run("audit")
    assert owner.json("wiki", "docs")["hidden"] == 4
    text = everything_in(owner.cwd / "docs")
    assert [name for name in ("tax-dodge", "job-hunt", "local-diary", "therapy", "code-user") if name in text] == []
    assert "billing" in text
    owner.run("wiki", "docs", "--all-skills")
    assert "job-hunt" in everything_in(owner.cwd / "docs")
    owner.run("audit", "--wiki", "docs")
    assert "job-hunt" not in everything_in(owner.cwd / "docs")


def test_a_hidden_copy_takes_no_relation_with_it(owner):
    ours = owner.cwd / ".claude/skills"
    invoices(owner.home / ".agents/skills/invoices")
    invoices(ours / "invoices")
    invoices(ours / "billing", extra=EXTRA)
    commit_all(owner.cwd)
    owner.run("audit", "--wiki", "docs")
    (page,) = (owner.cwd / "docs/_staging/skills").glob("*billing*")
    assert "variant" in page.read_text()
    assert "agents-user" not in everything_in(owner.cwd / "docs")


def test_a_repository_for_the_wiki_alone_shows_the_roots_that_were_named(owner, root, tmp_path):
    write_skill(root / "release-notes")
    personal = write_skill(owner.home / ".claude/skills/job-hunt").parent
    git(tmp_path, "init", "wiki")
    owner.run("audit", root, personal, "--wiki", tmp_path / "wiki")
    assert ["release-notes" in everything_in(tmp_path / "wiki"), "job-hunt" in everything_in(tmp_path / "wiki")] == [
        True,
        False,
    ]
