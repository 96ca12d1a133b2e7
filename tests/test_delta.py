import json
import shutil
from types import SimpleNamespace

import pytest
from inventories import delta, inventory, json_under_permissions, link, problems, save_manifest
from support import Owner, write_skill

from skillfolio.audit.previous import from_flag
from skillfolio.audit.scope import Selection, pin
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.workbench.workbench import Workbench


def news(found):
    return {name: found[name] for name in ("added", "changed", "moved", "removed", "unread") if found[name]}


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """A clone at another path, after every kind of edit, against a manifest that an editor has saved again."""
    folder = tmp_path_factory.mktemp("delta")
    owner, root = Owner(folder), folder / "clone/skills"
    for name in ("same", "described", "script", "endings", "run-bit", "moved", "moved-edited", "removed", "copied"):
        write_skill(folder / "skills" / name, files={"run.sh": "true\n"})
    saved = save_manifest(owner, folder / "skills")
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=2), encoding="utf-16")
    shutil.copytree(folder / "skills", root)
    write_skill(root / "described", description="Another purpose.")
    (root / "script/run.sh").rename(root / "script/go.sh")
    (root / "endings/SKILL.md").write_bytes((root / "endings/SKILL.md").read_bytes().replace(b"\n", b"\r\n"))
    (root / "run-bit/run.sh").chmod(0o755)
    write_skill(root / "pack/added")
    (root / "moved").rename(root / "pack/renamed")
    write_skill((root / "moved-edited").rename(root / "pack/moved-edited"), body="New steps.\n")
    shutil.rmtree(root / "removed")
    shutil.copytree(root / "copied", root / "a-copy")
    return SimpleNamespace(owner=owner, saved=saved, root=root, delta=delta(owner, root, "--previous", saved))


def test_each_skill_lands_in_its_set(edited):
    assert edited.delta["added"] == ["skills:a-copy", "skills:pack/added"]
    assert edited.delta["removed"] == ["skills:removed"]
    assert edited.delta["unchanged"] == ["skills:copied", "skills:same"]
    assert edited.delta["moved"] == [
        {"old": "skills:moved-edited", "new": "skills:pack/moved-edited"},
        {"old": "skills:moved", "new": "skills:pack/renamed"},
    ]


def test_a_change_names_its_files_and_fields(edited):
    changes = {
        entry["id"]: ([(file["path"], file["change"]) for file in entry["files"]], entry["fields"])
        for entry in edited.delta["changed"]
    }
    assert changes == {
        "skills:described": ([("SKILL.md", "content")], ["description"]),
        "skills:endings": ([("SKILL.md", "line-endings")], []),
        "skills:pack/moved-edited": ([("SKILL.md", "content")], ["body"]),
        "skills:run-bit": ([("run.sh", "run-bit")], []),
        "skills:script": ([("go.sh", "added"), ("run.sh", "removed")], []),
    }


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        pytest.param(None, "neither a file nor a run", id="missing"),
        pytest.param(lambda text: text[:200], "holds no manifest", id="cut-short"),
        pytest.param(lambda text: "[]", "holds no manifest", id="other-json"),
        pytest.param(lambda text: text.replace("skills:same", "skills:other"), "not a usable manifest", id="edited"),
    ],
)
def test_an_unusable_previous_is_refused(edited, tmp_path, spoil, words):
    if spoil:
        (tmp_path / "old.json").write_text(spoil(edited.saved.read_text("utf-16")))
    with pytest.raises(SkillfolioError, match=words):
        from_flag(str(tmp_path / "old.json"), pin(Selection([edited.root]), {}).scope, Workbench(tmp_path / "bench"))


def test_an_incomplete_run_reports_the_rest_and_keeps_the_baseline(owner, root, tmp_path):
    for name in ("edited", "shut", "part", "target"):
        write_skill(root / name, files={"data.txt": name})
    link(root / "linked", write_skill(tmp_path / "mount/linked"))
    flags = ["--allow-link-root", tmp_path / "mount"]
    first = owner.json("audit", root, *flags)
    assert (first["status"], len(first["delta"]["added"]), first["delta"]["has_baseline"]) == ("accepted", 5, False)

    write_skill(root / "edited", body="New steps.\n")
    (tmp_path / "mount").rename(tmp_path / "unmounted")
    for path in (root / "shut", root / "part/data.txt"):
        path.chmod(0)
    broken = json_under_permissions(owner, "audit", root, *flags, code=1)
    (root / "shut").chmod(0o755)
    (root / "part/data.txt").chmod(0o644)
    assert (broken["status"], broken["complete"]) == ("incomplete", False)
    assert news(broken["delta"]) == {
        "changed": ["skills:edited"],
        "unread": ["mount:linked", "skills:part", "skills:shut"],
    }
    assert problems(broken, root)[0] == ("linked", "dangling-link", True)
    assert "--accept-removals" in broken["problems"][0]["message"]

    scope, workbench, saved = pin(Selection([root]), {}).scope, Workbench(owner.workbench), tmp_path / "first.json"
    saved.write_text(json.dumps(first))
    assert from_flag(str(saved), scope, workbench).inputs == {"previous": workbench.load_run().artifacts["manifest"]}
    with pytest.raises(SkillfolioError, match="incomplete"):
        from_flag(broken["run"], scope, workbench)

    (tmp_path / "unmounted").rename(tmp_path / "mount")
    (owner.cwd / "skillfolio.toml").write_text("exclude = ['target']")
    mended = news(delta(owner, root, *flags))
    assert [entry["id"] for entry in mended.pop("changed")] == ["skills:edited"]
    assert mended == {"unread": ["skills:target"]}


def test_each_root_has_its_own_baseline_and_a_lost_one_is_not_a_removal(owner, tmp_path):
    work, home = (write_skill(tmp_path / name / "skills" / name).parent for name in ("work", "private"))
    current = link(tmp_path / "current", write_skill(tmp_path / "v1/tool").parent)
    owner.json("audit", work, current)
    assert news(owner.json("audit", home)["delta"]) == {"added": ["skills:private"]}

    current.unlink()
    link(current, shutil.copytree(tmp_path / "v1", tmp_path / "v2"))
    together = delta(owner, work, home, current)
    assert together["unchanged"] == ["private/skills:private", "work/skills:work"]
    assert news(together) == {"moved": [{"old": "v1:tool", "new": "v2:tool"}]}

    shutil.rmtree(work)
    shutil.rmtree(home / "private")
    current.unlink()
    assert problems(inventory(owner, work, home, current, code=1), tmp_path) == [
        ("current", "root-missing", True),
        ("private/skills", "root-empty", True),
        ("work/skills", "root-missing", True),
    ]
    accepted = owner.json("audit", work, home, "--accept-removals")
    assert (accepted["status"], len(accepted["delta"]["removed"])) == ("accepted", 2)
    assert news(delta(owner, work, home)) == {}


def test_a_root_that_never_was_is_wrong_usage(tmp_path):
    with pytest.raises(SkillfolioError, match="does not exist"):
        pin(Selection([tmp_path / "skils"]), {})
