from pathlib import Path

import pytest
from inventories import by_id, inventory, link, problems
from support import write_skill

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.workbench.settings import Settings, load_settings, user_file, workbench_path


@pytest.fixture(autouse=True)
def home(owner, monkeypatch):
    monkeypatch.setenv("HOME", str(owner.home))
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "SKILLFOLIO_WORKBENCH"):
        monkeypatch.delenv(name, raising=False)
    user_file().parent.mkdir(parents=True)
    return owner.home


def write(folder, text, encoding="utf-8"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "skillfolio.toml").write_text(text, encoding=encoding)
    return folder


def test_the_nearest_file_replaces_the_others(tmp_path):
    user_file().write_text("pair_budget = 1\nglm_host = 'codex'")
    write(tmp_path / "outer", "pair_budget = 2")
    inner = write(tmp_path / "outer/inner", "pair_budget = 3")
    assert load_settings(tmp_path).settings == Settings(pair_budget=1, glm_host="codex")
    assert load_settings(tmp_path / "outer/other").settings == Settings(pair_budget=2)
    assert load_settings(inner / "deep").settings == Settings(pair_budget=3)


def test_paths_start_at_the_file(tmp_path, home):
    settings = load_settings(
        write(tmp_path / "team", "workbench = '~/state'\nroots.team = '../skills'") / "deep"
    ).settings
    assert (settings.workbench, settings.roots) == (str(home / "state"), {"team": str(tmp_path / "skills")})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_people_save_and_type_it(tmp_path, encoding):
    write(tmp_path, "pair-budget = 5\r\nexclude = 'café'", encoding)
    assert load_settings(tmp_path).settings == Settings(pair_budget=5, exclude=("café",))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\nexclude = [“drafts”]", "line 2.*straight quotes"),
        ("exclud = []", "Did you mean exclude"),
        ("colour = 1", "unknown settings: colour. Use workbench"),
        ("pair_budget = -1", "pair_budget = 5000"),
        ("pair_budget = true", "pair_budget = 5000"),
        ("roots = ['skills']", "roots = { team"),
        ("roots = { 'a:b' = 'skills' }", "roots = { team"),
        ('workbench = "C:\\temp\\new"', "workbench = '"),
        ("exclude = ['']", "exclude = "),
        ("stage_timeout_seconds = nan", "stage_timeout_seconds = 600"),
    ],
)
def test_a_broken_file_is_named_with_the_way_to_mend_it(tmp_path, text, words):
    with pytest.raises(SkillfolioError, match=words) as error:
        load_settings(write(tmp_path, text))
    assert str(tmp_path / "skillfolio.toml") in error.value.cause


def test_a_broken_file_stops_the_command(owner, root):
    write(owner.cwd, "exclude = [")
    assert "not valid TOML" in owner.run("audit", root, code=2).stderr
    assert not owner.workbench.exists()


def test_the_workbench_is_the_flag_the_variable_the_setting_or_the_users(tmp_path, home, monkeypatch):
    settings = Settings(workbench=str(tmp_path / "setting"))
    assert workbench_path(None, Settings()).is_relative_to(home)
    assert workbench_path(None, settings) == tmp_path / "setting"
    monkeypatch.setenv("SKILLFOLIO_WORKBENCH", "~/variable")
    assert workbench_path(None, settings) == home / "variable"
    assert workbench_path(Path("~/flag"), settings) == home / "flag"


def test_only_the_users_own_file_allows_a_link_root(owner, root, tmp_path):
    for name in ("mine", "theirs"):
        link(root / name, write_skill(tmp_path / name / "tool"))
    user_file().write_text(f"allow_link_roots = ['{tmp_path / 'mine'}']")
    write(owner.cwd, "allow_link_roots = ['../theirs']")
    manifest = inventory(owner, root, code=1)
    assert (list(by_id(manifest)), problems(manifest, root)) == (["mine:tool"], [("theirs", "link-escapes", True)])
    [warning] = load_settings(owner.cwd).warnings
    assert str(user_file()) in warning


def test_named_roots_and_every_form_of_exclusion(owner, root):
    for name in ("kept", "deep/drafts/a", "b.bak", "old/c", "from-file", "through-link", "drafts-kept"):
        write_skill(root / name, files={"debug.log": ""})
    link(owner.home / "door", root)
    patterns = ["drafts/", "*.bak", "**/*.log", "old/*", "../skills/from-file", "~/door/through-link"]
    write(owner.cwd, f"exclude = {patterns}\n[roots]\nteam = '../skills'")
    files = {skill["id"]: len(skill["files"]) for skill in inventory(owner)["skills"]}
    assert files == {"team:drafts-kept": 1, "team:kept": 1}
