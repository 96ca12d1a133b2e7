import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from inventories import by_id, inventory, json_under_permissions, problems
from support import Owner, snapshot, write_skill

from skillfolio.contracts.limits import MAX_TEXT_BYTES
from skillfolio.skill.labels import shortest_labels


def write_layouts(root):
    plain = write_skill(root / "plain", files={"scripts/run.sh": "true\n"})
    for name in ("plain.backup-20260101", "cluttered", "runnable", "renamed-file", "crlf"):
        shutil.copytree(plain, root / name)
    for clutter in (".DS_Store", "._SKILL.md", "__pycache__/a.pyc", "node_modules/a/SKILL.md", "venv/pyvenv.cfg"):
        (root / "cluttered" / clutter).parent.mkdir(parents=True, exist_ok=True)
        (root / "cluttered" / clutter).touch()
    (root / "cluttered/venv/python").symlink_to(root.parent)
    (root / "runnable/scripts/run.sh").chmod(0o755)
    (root / "renamed-file/scripts/run.sh").rename(root / "renamed-file/scripts/go.sh")
    (root / "crlf/SKILL.md").write_bytes((plain / "SKILL.md").read_bytes().replace(b"\n", b"\r\n"))
    write_skill(root / "writing/long form/essay")
    write_skill(root / "parent", files={"references/skill.md": "About skills.", "references/more.md": "More."})
    write_skill(root / "parent/parts/child", files={"own.txt": "x"})
    write_skill(root / ".hidden")
    write_skill(root / "会议", description="整理会议记录。")
    write_skill(root / os.fsdecode(b"caf\xe9"), name="cafe")
    write_skill(root / "heavy", files={"model.bin": "0" * (MAX_TEXT_BYTES + 1)})
    write_skill(root / "node_modules/dependency")
    write_skill(root / ".venv/lib/dependency")
    (root / "notes/deep").mkdir(parents=True)
    os.mkfifo(write_skill(root / "piped") / "pipe")
    for name, entry, data in [
        ("bare", "SKILL.md", b"# Just a body\n"),
        ("lower", "skill.md", b"# Just a body\n"),
        ("colon", "SKILL.md", b"---\nname: colon\ndescription: Use when: asked\n---\n"),
        ("number", "SKILL.md", b"---\nname: 2048\ndescription: A game.\n---\n"),
        ("wide", "SKILL.md", (plain / "SKILL.md").read_text().encode("utf-16")),
    ]:
        (root / name).mkdir()
        (root / name / entry).write_bytes(data)


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layouts")
    root, owner = folder / "skills", Owner(folder)
    write_layouts(root)
    single = write_skill(folder / "single")
    before = snapshot(root)
    manifest = inventory(owner, root, single / "SKILL.md")
    return SimpleNamespace(root=root, single=single, before=before, manifest=manifest, skills=by_id(manifest))


def test_every_skill_is_found_under_its_path(taken):
    names = [".hidden", "bare", "caf\\xe9", "cluttered", "colon", "crlf", "heavy", "lower", "number", "parent"]
    names += ["parent/parts/child", "piped", "plain", "plain.backup-20260101", "renamed-file", "runnable", "wide"]
    names += ["writing/long form/essay", "会议"]
    assert list(taken.skills) == ["single:.", *(f"skills:{name}" for name in names)]
    assert taken.skills["skills:parent/parts/child"]["path"] == str(taken.root / "parent/parts/child")


def test_the_root_is_untouched(taken):
    assert snapshot(taken.root) == taken.before


def test_every_other_folder_is_skipped_with_a_reason(taken):
    skipped = {os.path.relpath(entry["path"], taken.root): entry["reason"] for entry in taken.manifest["skipped"]}
    assert skipped == {".venv": "clutter", "node_modules": "clutter", "notes": "no SKILL.md"}


def test_a_faulty_skill_has_one_problem_and_the_inventory_is_complete(taken):
    assert problems(taken.manifest, taken.root) == [
        ("bare", "no-frontmatter", False),
        ("colon", "invalid-yaml", False),
        ("lower", "entry-name", False),
        ("number", "field-not-text", False),
        ("piped/pipe", "special-file", False),
        ("wide", "encoding", False),
    ]


@pytest.mark.parametrize(
    ("folder", "name", "description", "state"),
    [
        ("会议", "会议", "整理会议记录。", "read"),
        ("bare", "bare", "", "recovered"),
        ("lower", "lower", "", "recovered"),
        ("colon", "colon", "Use when: asked", "recovered"),
        ("number", "2048", "A game.", "recovered"),
        ("wide", "plain", "Handles plain. Use when asked about plain.", "recovered"),
    ],
)
def test_what_is_listed(taken, folder, name, description, state):
    skill = taken.skills[f"skills:{folder}"]
    assert (skill["name"], skill["description"], skill["state"]) == (name, description, state)


@pytest.mark.parametrize(
    ("folder", "same"),
    [
        ("plain.backup-20260101", True),
        ("cluttered", True),
        ("runnable", False),
        ("renamed-file", False),
        ("crlf", False),
    ],
)
def test_the_hash_covers_names_run_bits_and_bytes(taken, folder, same):
    assert (taken.skills[f"skills:{folder}"]["hash"] == taken.skills["skills:plain"]["hash"]) is same


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("parent", ["SKILL.md", "references/more.md", "references/skill.md"]),
        ("parent/parts/child", ["SKILL.md", "own.txt"]),
        ("heavy", ["SKILL.md", "model.bin"]),
    ],
)
def test_each_file_belongs_to_one_skill(taken, folder, files):
    assert [file[0] for file in taken.skills[f"skills:{folder}"]["files"]] == files


def test_neither_the_order_of_roots_nor_the_locale_changes_the_manifest(taken, owner):
    ascii_locale = {"LANG": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert inventory(owner, taken.single, taken.root, env=ascii_locale) == taken.manifest


@pytest.mark.parametrize(
    ("paths", "used", "labels"),
    [
        (["/a/skills", "/a/packs"], [], ["skills", "packs"]),
        (["/a/x/skills", "/b/x/skills", "/y/skills"], [], ["a/x/skills", "b/x/skills", "y/skills"]),
        (["/skills", "/a/skills"], [], ["skills", "a/skills"]),
        (["/a/team"], ["team"], ["a/team"]),
        (["/a:b", "/a_b"], [], ["a_b", "a_b~"]),
    ],
)
def test_a_label_is_the_shortest_end_that_tells_roots_apart(paths, used, labels):
    assert shortest_labels(paths, used) == dict(zip(paths, labels, strict=True))


def test_what_cannot_be_read_is_named_and_the_rest_is_listed(owner, root):
    write_skill(root / "fine")
    write_skill(root / "huge", body="x" * MAX_TEXT_BYTES)
    shut = [write_skill(root / "entry") / "SKILL.md", write_skill(root / "folder")]
    shut.append(write_skill(root / "part", files={"data.txt": "x"}) / "data.txt")
    for path in shut:
        path.chmod(0)
    manifest = json_under_permissions(owner, "stage", "inventory", root, code=1)["payload"]
    for path in shut:
        path.chmod(0o700)
    assert {skill["id"]: skill["state"] for skill in manifest["skills"]} == {
        "skills:fine": "read",
        "skills:part": "partial",
    }
    paths = ["entry/SKILL.md", "folder", "huge/SKILL.md", "part/data.txt"]
    assert problems(manifest, root) == [(path, "unreadable", True) for path in paths]
    assert all("`exclude`" in problem["message"] for problem in manifest["problems"])


def test_git_history_is_part_of_the_manifest(owner, root):
    def git(*arguments, when=0):
        identity = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"]
        environment = owner.env | {"GIT_AUTHOR_DATE": f"@{when} +0000"}
        return subprocess.check_output(["git", *identity, *arguments], cwd=root, env=environment, text=True).strip()

    git("init", "-q")
    write_skill(root / "edited")
    for when in (1_700_000_000, 1_800_000_000):
        write_skill(root / "café", body=f"Version {when}\n")
        git("add", ".")
        git("commit", "-qm", "Edit", when=when)
    write_skill(root / "edited", body="Not committed\n")
    committed, edited = (skill["history"] for skill in inventory(owner, root)["skills"])
    assert (committed["committed"], committed["earlier"]) == (1_800_000_000, [git("rev-parse", "HEAD~:café/SKILL.md")])
    assert (edited["committed"], edited["earlier"]) == (None, [git("rev-parse", "HEAD:edited/SKILL.md")])
