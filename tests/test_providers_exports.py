"""An export, given as a zip."""

import json
import stat
import tempfile
import zipfile

import pytest

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.providers import exports
from skillfolio.providers.exports import as_folders

SKILL = "---\nname: notes\ndescription: Takes notes.\n---\n\nWrite them down.\n"


@pytest.fixture
def temporary(tmp_path, owner, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    owner.env["TMPDIR"] = str(folder)
    return folder


def pack(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def link_named(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def test_a_zip_is_read_and_leaves_nothing_behind(owner, temporary):
    archive = pack(owner.cwd / "export.zip", {"SKILL.md": SKILL, "__MACOSX/x/SKILL.md": "", "more/SKILL.md": "Bare"})
    [found] = owner.json("providers", "export.zip", "--provider", "perplexity")["providers"]
    assert (found["tier"], [root["path"] for root in found["roots"]]) == ("export-only", [str(archive)])
    assert [
        (skill["name"], skill["path"], skill["state"], bool(skill["unconfirmed"])) for skill in found["skills"]
    ] == [
        ("notes", str(archive), "live", False),
        ("more", f"{archive}/more", "live", True),
    ]
    assert not any(temporary.iterdir())


def test_a_zip_is_audited_in_the_same_folder_each_time(owner, temporary, monkeypatch):
    lock = json.dumps({"skills": {"notes": {"source": "acme/pack", "computedHash": "0" * 64}}})
    archive = pack(owner.cwd / "export.zip", {"skills/notes/SKILL.md": SKILL, "skills-lock.json": lock})
    report = owner.json("audit", "export.zip", "--provider", "perplexity")
    [found], [root] = report["skills"], report["roots"]
    assert (report["status"], root["tier"], found["id"]) == ("accepted", "export-only", "export:skills/notes")
    assert (found["origin"]["source"], found["edited_since_install"]) == ("acme/pack", None)
    assert not any(temporary.iterdir())
    # The root's path names its baseline.
    monkeypatch.setenv("HOME", str(owner.home))
    with as_folders([pack(archive, {"SKILL.md": SKILL})], same_place=True) as folders:
        assert list(map(str, folders)) == [root["path"]]


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"../../escaped": "x"}, "outside"),
        ({"a\\..\\..\\..\\escaped": "x"}, "outside"),
        ({"{here}/escaped": "x"}, "outside"),
        ({link_named("a"): ".."}, "is a link"),
        ({"big": "x" * 1001}, "1,000 bytes"),
        (dict.fromkeys("abcd", ""), "3 files"),
        ({"a": "", "a/b": ""}, "cannot be unpacked"),
        ({"a/" * 41 + "b": ""}, "folders deep"),
    ],
)
def test_an_unsafe_zip_is_refused(tmp_path, temporary, monkeypatch, members, words):
    monkeypatch.setattr(exports, "MAX_BYTES", 1000)
    monkeypatch.setattr(exports, "MAX_MEMBERS", 3)
    members = {name.format(here=tmp_path) if isinstance(name, str) else name: text for name, text in members.items()}
    with pytest.raises(SkillfolioError, match=words), as_folders([pack(tmp_path / "bad.zip", members)]):
        pass
    assert not any(temporary.iterdir())
    assert not any(tmp_path.rglob("escaped"))


def test_a_damaged_or_unusual_zip_is_refused(tmp_path, temporary):
    (tmp_path / "cut.zip").write_bytes(pack(tmp_path / "whole.zip", {"SKILL.md": SKILL}).read_bytes()[:-30])
    pack(tmp_path / "odd.zip", {"SKILL.md": SKILL}, zipfile.ZIP_BZIP2)
    for name, words in (("cut.zip", "cannot be unpacked"), ("odd.zip", "unusual method")):
        with pytest.raises(SkillfolioError, match=words), as_folders([tmp_path / name]):
            pass


def test_two_audits_do_not_share_the_folder_of_a_zip(tmp_path, temporary):
    archive = pack(tmp_path / "export.zip", {"SKILL.md": SKILL})
    with as_folders([archive], same_place=True) as folders:
        with pytest.raises(SkillfolioError, match="Another run"), as_folders([archive], same_place=True):
            pass
        assert [(folder / "SKILL.md").read_text() for folder in folders] == [SKILL]
