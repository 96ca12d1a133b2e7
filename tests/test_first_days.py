"""What a new owner meets: a home folder with links in it, a log, and settings typed by hand."""

import ntpath
import re
from types import SimpleNamespace

import pytest
from support import write_skill

from skillfolio.checks.static.known_findings import likely_typos
from skillfolio.contracts import paths
from skillfolio.workbench.settings import Suppression


@pytest.mark.parametrize(
    ("pattern", "guess"),
    [
        ("paymnets", "payments"),
        ("Payments", "payments"),
        ("./tema/payments/", "team/payments"),
        ("paymnets*", "payments"),
        ("payments", None),
        ("pay*", None),
        ("*", None),
        pytest.param("weather", None, id="another-skill-altogether"),
        pytest.param("payments-v2", None, id="a-neighbour-that-was-not-checked"),
    ],
)
def test_a_suppression_that_nearly_fits_gets_one_guess(tmp_path, pattern, guess):
    checked = write_skill(tmp_path / "team" / "payments")
    write_skill(tmp_path / "team" / "payments-v2")
    twice = [Suppression(code=code, reason="Known.", skill=pattern) for code in ("broken_link", "body_too_long")]
    lines = list(likely_typos(twice, [str(checked)]))
    assert [line.partition("Did you mean ")[2] for line in lines] == ([f'"{guess}"?'] if guess else [])


def test_check_from_above_the_workbench_skips_its_copies_and_tells_of_a_typo(owner):
    write_skill(owner.home / "skills" / "payments")
    state = owner.home / "state"
    write_skill(state / "backups" / "one" / "payments", body="See [the guide](references/guide.md).")
    draft = write_skill(state / "drafts" / "one" / "payments")
    (owner.cwd / "skillfolio.toml").write_text('[[suppress]]\ncode = "broken_link"\nskill = "paymnets"\nreason = "Ok."')
    env = {"SKILLFOLIO_WORKBENCH": str(state)}
    done = owner.run("check", owner.home, env=env)
    assert done.stdout.endswith("No issues found. Safe to use as-is.\n")
    assert 'Did you mean "payments"?' in done.stderr
    assert [skill["path"] for skill in owner.json("check", draft, env=env)["skills"]] == [str(draft)]


def test_each_screen_says_which_folders_and_which_run_it_is_about(owner):
    root = write_skill(owner.home / ".claude" / "skills" / "own").parent
    (root / "linked").symlink_to(write_skill(owner.home / "src" / "linked"))
    assert owner.run("audit").stdout.startswith("2 skills in claude-code-user, with 1 linked folder (run ")
    assert re.fullmatch(r"No changes in 2 skills.* Run \d{8}T\S+\n", owner.run("audit").stdout)

    assert not owner.run("show").stderr
    unfinished = owner.json("audit", root, code=1)["run"]
    for command in ("show", "review"):
        assert f"skillfolio show --run {unfinished}" in owner.run(command).stderr
    assert not owner.run("show", "--run", unfinished).stderr


@pytest.mark.parametrize(("other", "top", "way"), [(r"C:\a\c", r"C:\a", r"..\c"), (r"D:\a\c", None, r"D:\a\c")])
def test_paths_on_two_windows_drives_stay_whole(monkeypatch, other, top, way):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath, fspath=str))
    assert (paths.common_folder([r"C:\a\b", other]), paths.relative_or_whole(other, r"C:\a\b")) == (top, way)


def test_the_short_paths_that_show_prints_can_be_typed(owner, root):
    for folder in ("team/old/deploy", "team/new/deploy"):
        write_skill(root / folder)
    [proposal] = owner.json("audit", root)["proposals"]
    shown = owner.run("show", proposal["id"]).stdout
    assert "old/deploy, for new/deploy" in shown
    assert f"{root.name}:team" not in shown
    assert owner.json("compare", "old/deploy", "new/deploy")["relation"] == "identical"
    assert owner.json("decide", proposal["id"], "--decision", "accept", "--keep", "old/deploy", "--rationale", "Mine.")
    write_skill(root / "team/old/deploy", body="Other text.\n")
    assert "team/old/deploy" in owner.run("diff", "old/deploy", "--json").stdout
