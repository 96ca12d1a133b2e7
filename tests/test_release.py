"""That each release gate can fail. Every review here is a fixture, and of no real package."""

import json
import random
import shutil
import string
import subprocess
import sys
from pathlib import Path

import pytest
from _gates.installed import bundle_faults
from _gates.review import Criteria, review_faults
from _gates.sanitation import sanitation_faults
from support import PROJECT, write_skill

HASH = "ab" * 32
TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def review(folder, encoding="utf-8", marks=None, **fields):
    scores = dict.fromkeys(Criteria.model_fields, 9) | (marks or {})
    criteria = {name: {"score": score, "evidence": "A fixture."} for name, score in scores.items() if score is not None}
    usual = {"schema_version": 1, "package_sha256": HASH, "author": "a", "reviewer": "b", "date": "2026-01-01"}
    text = json.dumps(usual | {"revision_cycles": 2, "criteria": criteria} | fields)
    (folder / "review.json").write_text(text, encoding=encoding)
    return folder / "review.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_review_at_both_limits_passes(tmp_path, encoding):
    assert list(review_faults(review(tmp_path, encoding), HASH)) == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        *(({"marks": {name: 8.9}}, f"{name} has 8.9") for name in Criteria.model_fields),
        *(({"marks": {"robustness": score}}, "robustness") for score in (None, 11, "9", True, float("nan"))),
        ({"revision_cycles": 3}, "at most 2"),
        ({"revision_cycles": -1}, "revision_cycles"),
        ({"package_sha256": "cd" * 32}, "another package"),
        ({"reviewer": " A "}, "is the author"),
    ],
)
def test_any_other_review_fails(tmp_path, change, words):
    [fault] = review_faults(review(tmp_path, **change), HASH)
    assert words in fault


def test_no_review_is_no_release(tmp_path):
    (tmp_path / "cut.json").write_text("{")
    for file, words in {None: "needs a final review", "gone.json": "Cannot read", "cut.json": "Invalid JSON"}.items():
        [fault] = review_faults(file and tmp_path / file, HASH)
        assert words in fault


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("a.md", f"\n{TOKEN}", "a.md:2 holds a secret."),
        ("a.md", "/home/somebody/notes", "a.md:1 holds a home path."),
        ("a.py", r"bad='C:\\Users\\somebody'", "a.py:1 holds a home path."),
        ("a.md", "file:///srv/build/src", "a.md:1 holds a path of this machine."),
        ("a.md", ".".join(["pypi", "org"]), "a.md:1 holds a package registry's host."),
        *((name, "", f"{name} is a stray file.") for name in ("a/.env", "a.py.orig", "a/.b/c.json", "a/notes.txt")),
        ("a.md", "~/.codex, /Users/you/x, /srv/builder, YOUR_KEY_HERE", None),
        ("references/rules-a.md", "/Users/somebody/notes", None),
        ("references/rules-a.md", "/Users/another/notes", "references/rules-a.md:1 holds a home path."),
        ("a.md", "/Users/somebody/notes", "a.md:1 holds a home path."),
    ],
    ids=lambda value: str(value).replace(TOKEN, "token"),
)
def test_sanitation(name, text, fault):
    rule = {"src/skillfolio/checks/a.py": b"    bad='/Users/somebody/notes',"}
    found = sanitation_faults(rule | {name: text.encode()}, [Path("/srv/build")])
    assert [entry.partition(" Remove")[0] for entry in found] == ([fault] if fault else [])


def test_a_faulty_bundle_fails_all_three_judges(owner, root):
    skill = write_skill(root / "one", name="Other", body="See [it](references/gone.md).", files={"scripts/a.py": "("})
    faults = "\n".join(bundle_faults(lambda *words: owner.run(*words, code=int(words[0] == "scorecard")), skill))
    assert all(words in faults for words in ("skills-ref:", "claude-code scores", "agent-api scores", "`scorecard`"))


@pytest.mark.slow
def test_only_a_review_of_this_very_package_clears_it(tmp_path):
    project = shutil.copytree(PROJECT, tmp_path / "project", ignore=shutil.ignore_patterns(".*cache*", ".venv", ".git"))

    def gates(*flags):
        command = [sys.executable, project / "scripts" / "release_gates.py", "--json", "--out", tmp_path / "out"]
        done = subprocess.run([*command, *flags], env={"SKILLFOLIO_VENV": sys.prefix}, capture_output=True, text=True)
        report = json.loads(done.stdout)
        assert (done.returncode == 0) == report["release"] == (tmp_path / "out").exists()
        return report["packages"], [gate["name"] for gate in report["gates"] if gate["outcome"] != "passed"]

    packages, failed = gates("--release")
    assert failed == ["review"]
    fixture = review(tmp_path, package_sha256=next(sha for name, sha in packages.items() if name.endswith(".whl")))
    assert gates("--review", fixture) == (packages, [])
    shutil.rmtree(tmp_path / "out")
    (project / "references" / "stray.md").write_text(f"Sign in with {TOKEN}.")
    assert gates("--review", fixture)[1] == ["sanitation", "review"]
