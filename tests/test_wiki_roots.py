"""A person's skills and a team's in one workbench: each place and each wiki keeps to its own run."""

import json
import shutil

import pytest
from migrating import accepted, invoices
from support import commit_all, snapshot, write_skill
from wikis import everything_in, files

TEAM = 'decisions_dir = "decisions"\n[roots]\nteam = ".claude/skills"\n'


@pytest.fixture
def shop(owner, tmp_path):
    write_skill(owner.home / ".claude/skills/diary")
    for name in ("deploy", "deploy-old"):
        invoices(tmp_path / "shop/.claude/skills" / name)
    (tmp_path / "shop/skillfolio.toml").write_text(TEAM)
    return commit_all(tmp_path / "shop")


def current(owner, cwd=None):
    return owner.json("show", cwd=cwd)["run"]


def test_each_place_keeps_the_run_that_was_made_there(owner, shop, root, tmp_path):
    team = owner.json("audit", cwd=shop)["run"]
    personal = owner.json("audit")["run"]
    assert (current(owner, shop), current(owner)) == (team, personal)
    assert "It covers team (" in owner.run("report", "--html", tmp_path / "team.html", cwd=shop).stdout

    write_skill(root / "other")
    other = owner.json("audit", root, cwd=shop)["run"]
    assert (current(owner, shop), current(owner)) == (other, personal)
    owner.run("audit")
    assert current(owner, shop) == other
    assert owner.json("audit", root)["run"] == current(owner, shop)


def test_a_workbench_without_places_keeps_its_last_run_for_home(owner, shop):
    personal = owner.json("audit")["run"]
    pointers = json.loads((owner.workbench / "current.json").read_text())
    del pointers["by_place"]
    (owner.workbench / "current.json").write_text(json.dumps(pointers))
    shutil.rmtree(owner.workbench / "spare")
    owner.run("audit", cwd=shop)
    assert current(owner) == personal


def test_each_wiki_is_synced_from_its_own_roots_from_anywhere(owner, shop):
    wikis = (shop / "docs", owner.home / "wiki")
    decision = accepted(owner, cwd=shop, answer="reject")
    owner.run("wiki", wikis[0], cwd=shop)
    owner.run("audit", "--wiki", wikis[1])
    assert decision in everything_in(wikis[0])
    before = [*map(snapshot, wikis)]
    for audited in (shop, owner.home):
        owner.run("audit", "--quiet", cwd=audited)
        for cwd in (shop, owner.home):
            for wiki in wikis:
                owner.run("wiki", wiki, cwd=cwd)
    owner.run("wiki", wikis[0], "--check")
    assert [*map(snapshot, wikis)] == before


def test_a_personal_wiki_takes_no_projects_skills_and_its_run_is_not_pruned(owner, shop, tmp_path):
    (shop / "skillfolio.toml").write_text("keep_runs = 1\n")
    personal = owner.json("audit", "--wiki", tmp_path / "wiki")["run"]
    for _ in range(3):
        owner.run("audit", cwd=shop)
    assert owner.json("wiki", tmp_path / "wiki", cwd=shop)["run"] == personal
    write_skill(owner.home / ".agents/skills/recipes")
    owner.run("audit")
    owner.run("wiki", tmp_path / "wiki", cwd=shop)
    assert ["recipes" in everything_in(tmp_path / "wiki"), "deploy" in everything_in(tmp_path / "wiki")] == [
        True,
        False,
    ]


def test_roots_with_one_label_are_told_apart_by_their_skills(owner, tmp_path):
    ours, theirs = (write_skill(tmp_path / name / "skills" / name).parent for name in ("travel", "lunch"))
    owner.run("audit", ours, "--wiki", tmp_path / "wiki")
    write_skill(ours / "hiring")
    run = owner.json("audit", ours)["run"]
    owner.run("audit", theirs)
    owner.run("audit", ours, theirs)
    assert owner.json("wiki", tmp_path / "wiki")["run"] == run


def test_a_wiki_follows_the_roots_in_its_repositorys_settings(owner, shop):
    owner.run("audit", "--wiki", "docs", cwd=shop)
    write_skill(shop / "more/travel")
    for settings, has_travel in ((TEAM + 'more = "more"\n', True), (TEAM, False)):
        (shop / "skillfolio.toml").write_text(settings)
        owner.run("audit", cwd=shop)
        owner.run("audit", ".claude/skills/deploy", cwd=shop)
        owner.run("wiki", "docs", cwd=shop)
        index = files(shop / "docs/_staging")["index.md"]
        assert ("travel" in index, "deploy-old" in index) == (has_travel, True)


def test_without_a_run_of_its_roots_a_wiki_is_left_as_it_is(owner, shop):
    owner.run("audit", "--wiki", "docs", cwd=shop)
    shutil.rmtree(owner.workbench)
    owner.run("audit")
    before = snapshot(shop)
    for flags in ((), ("--check",)):
        assert "shows team" in owner.run("wiki", "docs", *flags, cwd=shop, code=2).stderr
    assert snapshot(shop) == before
